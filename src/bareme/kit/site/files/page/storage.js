// What this browser keeps for this site. A key is a list of names, such as ["files", "tp", "tp.py"].

import { byId, siteAddress } from "./page.js";

/** What the browser refused to save. It lasts as long as the page. Null is a removal. */
const unsaved = new Map();

/** Several sites can share an origin, and so its storage. */
const joined = (key) => ["bareme", new URL(siteAddress("./")).pathname, ...key].join("\n");

export function read(key) {
  if (unsaved.has(joined(key))) return unsaved.get(joined(key));
  try {
    return localStorage.getItem(joined(key));
  } catch {
    return null;
  }
}

export function write(key, value) {
  try {
    if (value === null) localStorage.removeItem(joined(key));
    else localStorage.setItem(joined(key), value);
    unsaved.delete(joined(key));
  } catch {
    unsaved.set(joined(key), value);
  }
  showWhetherSaved();
}

/** The keys that begin with these names, and have more. */
export function keysUnder(...start) {
  let stored = [];
  try {
    stored = Object.keys(localStorage);
  } catch {}
  const all = [...new Set([...stored, ...unsaved.keys()])].sort();
  const ours = all.filter((key) => key.startsWith(joined([...start, ""])));
  return ours.map((key) => key.split("\n").slice(2)).filter((key) => read(key) !== null);
}

/** Another tab cannot erase what only this page holds. */
export function dropUnsaved(...start) {
  for (const key of keysUnder(...start)) unsaved.delete(joined(key));
  showWhetherSaved();
}

export const isAllSaved = () => unsaved.size === 0;

function showWhetherSaved() {
  byId("not-saved").hidden = isAllSaved();
  byId("saved").hidden = !isAllSaved();
}

addEventListener("beforeunload", (event) => {
  if (!isAllSaved()) event.preventDefault();
});

/** What lasts as long as this tab of the browser, through reloads. */
export const visit = {
  get(name) {
    try {
      return JSON.parse(sessionStorage.getItem(joined([name])));
    } catch {
      return null;
    }
  },
  set(name, value) {
    try {
      sessionStorage.setItem(joined([name]), JSON.stringify(value));
    } catch {}
  },
};
