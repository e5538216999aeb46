// When the teacher publishes the site again, the files that an open page would load are gone.

import { byId, settings, siteAddress, tell, text } from "./page.js";
import { isAllSaved, visit } from "./storage.js";

const SLOW_NETWORK_MS = 10_000;

/** What the student was doing when the page reloaded itself, if it just did. */
const interrupted = visit.get("interrupted");
visit.set("interrupted", null);

/** Offers to reload if the site has changed, and says whether it has. */
export async function lookForUpdate() {
  const options = { cache: "no-store", signal: AbortSignal.timeout(SLOW_NETWORK_MS) };
  const published = await fetch(siteAddress("offline.js"), options)
    .then((response) => response.text())
    .catch(() => "");
  const release = published.match(/"release": "(\w+)"/)?.[1];
  const isOutdated = Boolean(release) && release !== settings.release;
  byId("updated").hidden = !isOutdated;
  return isOutdated;
}

/** After Python failed to start. If an update is the cause, the new page takes up the `action`. */
export async function recover(action, file) {
  const didNotHelp = interrupted?.release === settings.release;
  if (!(await lookForUpdate()) || didNotHelp || !isAllSaved()) return;
  visit.set("interrupted", { action, file, release: settings.release });
  location.reload();
}

/** `actions` are by name, and get the file that was on show. */
export function resume(actions) {
  if (!interrupted || interrupted.release === settings.release) return;
  tell(text(interrupted.action in actions ? "reloaded" : "reloadedOpenAgain"));
  actions[interrupted.action]?.(interrupted.file);
}

byId("reload").addEventListener("click", () => location.reload());
document.addEventListener("visibilitychange", () => document.hidden || lookForUpdate());
