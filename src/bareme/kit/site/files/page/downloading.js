// The Download button: what the student hands in, laid out as in a kit.

import { byId, confirmed, element, showTime, text } from "./page.js";
import { labelOf, savedName, saveName } from "./work.js";
import { zip } from "./zip.js";

const KEPT_MS = 60_000;

const dialog = byId("download-dialog");
const form = dialog.querySelector("form");
const { what, student } = form.elements;

const typedName = () => student.value.replace(/[\\/:*?"<>|]/g, " ").replace(/^[\s.]+|\s+$/g, "");

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

function followChoices() {
  const isZip = what.value === "all";
  const hasName = /[\p{L}\p{N}]/u.test(student.value);
  student.setCustomValidity(isZip && !hasName ? text("nameNeeded") : "");
  const [earlier, now] = [savedName(), typedName()].map((name) => name.toLowerCase());
  byId("other-name").textContent = text("otherName", { name: savedName() });
  byId("other-name").hidden = !hasName || earlier.startsWith(now) || now.startsWith(earlier);
  byId("for-the-zip").hidden = !isZip;
}

function contents(work) {
  const rows = work.names().map((name) => {
    const time = work.changed(name);
    const state = time ? text("changedOn", { time: showTime(time) }) : text("changed");
    const isStarted = work.isStarted(name);
    const remark = element("span", {}, isStarted ? state : text("notStarted"));
    return element("dd", { className: isStarted ? "started" : "" }, name, " ", remark);
  });
  return rows.length > 0 ? [element("dt", {}, work.exercise.title), ...rows] : [];
}

/** Offers every exercise's files, or only the file `shown` of the `current` one. */
export async function download(works, current, shown) {
  const isOwn = current.names().includes(shown) || current.isExtra(shown);
  const one = isOwn ? shown : current.names()[0];
  const notText = works.flatMap((work) => work.exercise.notText);
  byId("only-file").textContent = text("onlyFile", { file: labelOf(one ?? "") });
  byId("only-file").parentElement.hidden = !one;
  byId("contents").replaceChildren(...works.flatMap(contents));
  byId("not-text").textContent = text("notText", { files: notText.join(", ") });
  byId("not-text").hidden = notText.length === 0;
  what.value = "all";
  student.value = savedName();
  followChoices();
  if (!(await confirmed(dialog))) return;
  if (what.value === "one") {
    const blob = new Blob([current.read(one)], { type: "application/octet-stream" });
    save(blob, one.split("\n")[0].split("/").at(-1));
    return current.noteCopy(one);
  }
  const files = works.flatMap((work) => work.names().map((name) => [work, name]));
  const members = files.map(([work, name]) => ({
    path: `${work.exercise.id}/${name}`,
    content: work.read(name),
    changed: work.changed(name) ?? Date.now(),
    isTemplate: !work.isStarted(name),
  }));
  save(zip(members), `${typedName()}.zip`);
  saveName(typedName());
  for (const [work, name] of files) work.noteCopy(name);
}

form.addEventListener("input", followChoices);
