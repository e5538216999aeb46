// The Open button: a student's own files, or a zip that they downloaded on another computer.

import { byId, confirmed, element, showTime, tell, text } from "./page.js";

const LARGEST_BYTES = 20_000_000;
const baseName = (path) => path.split("/").at(-1);
const words = (content) => content.trim().split(/\s+/).join(" ");

/** Python gets null for a file that is too large, and says so. */
async function encoded(file) {
  if (file.size > LARGEST_BYTES) return [file.name, null];
  const address = await new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: () => reject(reader.error) });
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(file);
  });
  return [file.name, address.split(",")[1] ?? ""];
}

/** The exercise that a file is for, and its path there. A zip has a folder for each exercise. */
function exerciseOf({ path, part }, works, current) {
  const parts = path.split("/");
  const folder = parts.slice(0, -1).findIndex((id) => works.some((work) => work.exercise.id === id));
  if (folder >= 0) {
    const work = works.find(({ exercise }) => exercise.id === parts[folder]);
    return [work, parts.slice(folder + 1).join("/")];
  }
  // The two halves of a notebook stay together.
  const wanted = original(part === "prose" ? path.replace(/\.md$/, ".py") : path);
  const knowsIt = (work) => work.names().some((name) => original(name) === wanted);
  return [[current, ...works].find(knowsIt) ?? current, path];
}

/** "partie.py", for a browser's "partie (1).py". */
const original = (path) => baseName(path).replace(/ ?\(\d+\)/, "");

/** Whatever a notebook is called, its halves are for the exercise's code and written answers. */
function homeOf(part, work) {
  const scripts = [...work.templates.keys()].filter((name) => name.endsWith(".py"));
  return { code: scripts, prose: work.exercise.written }[part]?.[0];
}

/** A file from Python, with the tabs that it may go to and the `name` of the likeliest. */
function placed(file, works, current) {
  const [work, path] = exerciseOf(file, works, current);
  const names = work.names();
  const named = (wanted) => names.find((name) => baseName(name) === wanted);
  const same = names.includes(path) ? path : named(baseName(path));
  const isTeachers = work.exercise.reserved.includes(path);
  const choices = names.map((name) => [name, name]);
  if (!same && !isTeachers) choices.push([path, text("newFile")]);
  choices.push(["", text("skipFile")]);
  const likeliest = same ?? named(original(path)) ?? homeOf(file.part, work) ?? path;
  const [year, month, ...time] = file.date;
  const changed = year && new Date(year, month - 1, ...time).getTime();
  const name = isTeachers ? "" : likeliest;
  return { ...file, work, choices, name, changed, isSure: Boolean(same) };
}

/** It holds nothing of the student's, or nothing that its tab lacks. */
function bringsNothing({ work, name, content, part, is_template }) {
  if (is_template || !content.trim() || content === work.read(name)) return true;
  if (work.templates.has(name)) return words(content) === words(work.templates.get(name));
  const teachers = words([work.exercise.notebookText, ...work.templates.values()].join("\n"));
  return part === "prose" && content.split("\n").every((line) => teachers.includes(words(line)));
}

const losesWork = ({ work, name, content }) => work.wouldLose(name, content);

/** Only a zip gives a date. Work that has none may well be newer. */
const isOlder = ({ work, name, changed }) => changed <= (work.changed(name) ?? Infinity);

function warningAbout(file) {
  if (!losesWork(file)) return "";
  const time = file.work.changed(file.name);
  if (!(time && file.changed)) return text("hasWork");
  return text("bothDates", { here: showTime(time), there: showTime(file.changed) });
}

function row(file) {
  const options = file.choices.map(([value, label]) => element("option", { value }, label));
  const select = element("select", {}, ...options);
  const warning = element("span", { className: "notice" }, warningAbout(file));
  if (losesWork(file) && isOlder(file)) file.name = "";
  select.value = file.name;
  select.addEventListener("change", () => {
    file.name = select.value;
    if (file.name) warning.textContent = warningAbout(file);
  });
  const label = text("fileOf", { file: baseName(file.path), exercise: file.work.exercise.title });
  return element("label", { className: "field" }, label, select, warning);
}

/** Saves the picked files in their tabs, and gives those that it saved. */
export async function open(picked, works, current, python) {
  const tabs = works.flatMap((work) => work.names().map(baseName));
  const values = { files: await Promise.all(picked.map(encoded)), tabs };
  const { texts, refusals } = await python.call("read_files", current.exercise, values);
  if (refusals.length > 0) await tell(refusals.join("\n"));
  const files = texts.map((file) => placed(file, works, current)).filter((f) => !bringsNothing(f));
  if (texts.length > 0 && files.length === 0) await tell(text("nothingNew"));
  const places = new Set(files.map(({ work, name }) => `${work.exercise.id}/${name}`));
  if (places.size < files.length || files.some((file) => !file.isSure || losesWork(file))) {
    byId("destinations").replaceChildren(...files.map(row));
    if (!(await confirmed(byId("open-dialog")))) return [];
  }
  const kept = files.filter((file) => file.name);
  for (const { work, name, content, changed } of kept) {
    work.replace(name, content, { changed, hasCopy: true });
  }
  return kept;
}
