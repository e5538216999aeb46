// A student's name and files, saved in the browser at each change.

import { text } from "./page.js";
import { dropUnsaved, keysUnder, read, write } from "./storage.js";

const KINDS = ["files", "about", "replaced"];

export const savedName = () => read(["name"]) ?? "";
export const saveName = (name) => write(["name"], name);
export const holdsAnything = () => Boolean(savedName()) || keysUnder("files").length > 0;

/** When a file was `changed`, and whether the student `hasCopy` of it. Either may be unknown. */
const about = (id, name) => JSON.parse(read(["about", id, name])) ?? {};

/** Pairs of an exercise's id and a file's name. The site may no longer have that exercise. */
export function neverDownloaded() {
  const keys = [...keysUnder("files"), ...keysUnder("replaced")];
  const files = keys.map(([, id, ...name]) => [id, name.join("\n")]);
  return files.filter(([id, name]) => !about(id, name).hasCopy);
}

/** The name of a tab that holds a replaced version has a number on its second line. */
export function labelOf(name) {
  const [file, number] = name.split("\n");
  if (!number) return file;
  return text(number === "1" ? "replacedTab" : "replacedTabNumber", { file, number });
}

export function eraseEverything(works) {
  for (const key of keysUnder()) write(key, null);
  for (const work of works) work.erase();
}

/**
 * The files of one exercise. Only those that differ from their template are saved, so a new version
 * of the site updates the others.
 *
 * What an opened file replaces gets a tab of its own, which is not handed in. Its name is the
 * file's, then a new line and a number.
 */
export class Work {
  #id;
  #lastErasure;

  constructor(exercise) {
    this.exercise = exercise;
    this.templates = new Map(exercise.templates);
    this.given = new Map(exercise.given);
    this.#id = exercise.id;
    this.#lastErasure = read(["erased", this.#id]);
  }

  #namesOf(kind) {
    return keysUnder(kind, this.#id).map((key) => key.slice(2).join("\n"));
  }

  /** The files to hand in, then those that the student added. */
  names() {
    return [...new Set([...this.templates.keys(), ...this.#namesOf("files")])];
  }

  replacedNames() {
    return this.#namesOf("replaced");
  }

  files() {
    return Object.fromEntries(this.names().map((name) => [name, this.read(name)]));
  }

  isStarted(name) {
    return read(["files", this.#id, name]) !== null;
  }

  /** Its tab is there through the student's doing. */
  isExtra(name) {
    const isAdded = this.isStarted(name) && !this.templates.has(name);
    return isAdded || this.replacedNames().includes(name);
  }

  changed(name) {
    return about(this.#id, name).changed;
  }

  read(name) {
    const saved = read(["files", this.#id, name]) ?? read(["replaced", this.#id, name]);
    return saved ?? this.templates.get(name) ?? this.given.get(name);
  }

  write(name, content, { changed = Date.now(), hasCopy = false } = {}) {
    const isTemplate = content === this.templates.get(name);
    write(["files", this.#id, name], isTemplate ? null : content);
    write(["about", this.#id, name], isTemplate ? null : JSON.stringify({ changed, hasCopy }));
  }

  noteCopy(name) {
    const noted = { ...about(this.#id, name), hasCopy: true };
    const isOwn = this.isStarted(name) || this.isExtra(name);
    if (isOwn) write(["about", this.#id, name], JSON.stringify(noted));
  }

  wouldLose(name, content) {
    return this.isStarted(name) && this.read(name) !== content;
  }

  /** Like `write`, but it keeps what the tab held. */
  replace(name, content, details) {
    if (this.wouldLose(name, content)) {
      let number = 1;
      const isTaken = (held) => held !== undefined && held !== this.read(name);
      while (isTaken(this.read(`${name}\n${number}`))) number++;
      write(["replaced", this.#id, name, number], this.read(name));
      write(["about", this.#id, name, number], read(["about", this.#id, name]));
    }
    this.write(name, content, details);
  }

  /** Exchanges a replaced version with the file's, whose name it gives. */
  putBack(replaced) {
    const [[name], content] = [replaced.split("\n"), this.read(replaced)];
    const { hasCopy } = about(this.#id, replaced);
    this.remove(replaced);
    this.replace(name, content, { hasCopy });
    return name;
  }

  remove(name) {
    for (const kind of KINDS) write([kind, this.#id, name], null);
  }

  /** It leaves a mark, for the site's other tabs to find. */
  erase() {
    for (const key of KINDS.flatMap((kind) => keysUnder(kind, this.#id))) write(key, null);
    write(["erased", this.#id], String(Math.random()));
  }

  /** Whether this tab or another has erased it since the last call. */
  wasErased() {
    const [before, now] = [this.#lastErasure, read(["erased", this.#id])];
    this.#lastErasure = now;
    if (now !== before) for (const kind of KINDS) dropUnsaved(kind, this.#id);
    return now !== before;
  }
}
