// Fields that take files, or whole folders, by a click or by dropping them.
import { $, $$ } from "./common.js";

/** Every file under an entry of a drop, named by its path. */
async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [new File([file], entry.fullPath.slice(1))];
  }
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files;
    for (const inner of entries) files.push(...(await filesIn(inner)));
  }
}

// The field itself is left empty: a browser would not tell that the same file was chosen again.
const chosen = new Map();

/** A form's fields, with its files. */
export function withFiles(form, submitter) {
  const fields = new FormData(form, submitter);
  for (const [input, files] of chosen) {
    if (input.form === form) files.forEach((file) => fields.append(input.name, file));
  }
  return fields;
}

export function forgetFiles(form) {
  for (const input of chosen.keys()) {
    if (input.form === form && chosen.delete(input)) $("output", input.parentElement).textContent = "";
  }
}

/** The name of a file that was saved again after it was chosen, which a browser will not send. */
export async function changedFile(form) {
  for (const file of withFiles(form).values()) {
    if (file instanceof File && !(await file.slice(0, 1).arrayBuffer().catch(() => null))) return file.name;
  }
  return null;
}

for (const zone of $$(".drop")) {
  const input = $("input", zone);
  const label = $("output", zone);
  const take = (files) => {
    if (!files.length) return;
    chosen.set(input, files);
    input.value = "";
    const names = files.map(({ name }) => name);
    label.textContent = names.length > 3 ? label.dataset.files.replace("{count}", names.length) : names.join(", ");
    input.dispatchEvent(new Event("chosen", { bubbles: true }));
  };
  input.addEventListener("change", () => take([...input.files]));
  take([...input.files]);
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", async ({ dataTransfer }) => {
    zone.classList.remove("over");
    const items = [...dataTransfer.items].filter(({ kind }) => kind === "file");
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
    });
    take((await Promise.all(found)).flat());
  });
}

// Otherwise the browser would open a file that misses its field, and the form would be lost.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
