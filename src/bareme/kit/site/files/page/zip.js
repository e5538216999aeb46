// Writes a zip without compression. It is here, not in Python, so that a student can always take
// their work away, even when Python does not start.

const UTF8_NAMES = 0x800;

function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

const short = (number) => [number & 0xff, (number >>> 8) & 0xff];
const long = (number) => [...short(number), ...short(number >>> 16)];

function timeAndDate(now) {
  const time = (now.getHours() << 11) | (now.getMinutes() << 5) | (now.getSeconds() >> 1);
  const date = ((now.getFullYear() - 1980) << 9) | ((now.getMonth() + 1) << 5) | now.getDate();
  return [...short(time), ...short(date)];
}

/** A file that `isTemplate` gets a comment, by which a later version of the site knows it. */
export function zip(files) {
  const encoder = new TextEncoder();
  const entries = [];
  const directory = [];
  let offset = 0;
  for (const { path, content, changed, isTemplate } of files) {
    const [name, data] = [encoder.encode(path), encoder.encode(content)];
    const comment = encoder.encode(isTemplate ? `template ${crc32(data)}` : "");
    const [version, method, extraLength] = [short(20), short(0), short(0)];
    const description = [
      ...[version, short(UTF8_NAMES), method, timeAndDate(new Date(changed))],
      ...[long(crc32(data)), long(data.length), long(data.length), short(name.length), extraLength],
    ].flat();
    const header = Uint8Array.from([...long(0x04034b50), ...description, ...name]);
    const noAttributes = Array(8).fill(0);
    directory.push(...long(0x02014b50), ...version, ...description, ...short(comment.length));
    directory.push(...noAttributes, ...long(offset), ...name, ...comment);
    entries.push(header, data);
    offset += header.length + data.length;
  }
  const [disks, count, noComment] = [long(0), short(files.length), short(0)];
  const end = [
    long(0x06054b50),
    disks,
    count,
    count,
    long(directory.length),
    long(offset),
    noComment,
  ];
  return new Blob([...entries, Uint8Array.from([...directory, ...end.flat()])], {
    type: "application/zip",
  });
}
