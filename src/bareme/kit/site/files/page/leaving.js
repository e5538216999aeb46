// A computer that several students share: whose work it holds, and the New student button.

import { answerTo, byId, element, text } from "./page.js";
import { visit } from "./storage.js";
import { eraseEverything, holdsAnything, labelOf, neverDownloaded, savedName } from "./work.js";

const banner = byId("earlier-work");

/** On arrival, since work that is already there may be somebody else's. */
export function askWhoseWork() {
  const name = savedName();
  byId("whose").textContent = name ? text("workOf", { name }) : text("someWork");
  banner.hidden = Boolean(visit.get("isOwner")) || !holdsAnything();
  if (banner.hidden) visit.set("isOwner", true);
}

/** Erases everything, after asking. `download` lets the student take their work away first. */
export async function makeRoom(works, download) {
  const titles = new Map(works.map(({ exercise }) => [exercise.id, exercise.title]));
  for (;;) {
    const rows = neverDownloaded().map(([id, file]) =>
      element("li", {}, text("fileOf", { file: labelOf(file), exercise: titles.get(id) ?? id })),
    );
    byId("never-downloaded").replaceChildren(...rows);
    byId("would-be-lost").hidden = rows.length === 0;
    const answer = await answerTo(byId("new-student-dialog"));
    if (answer === "yes") eraseEverything(works);
    if (answer !== "download") return;
    await download();
  }
}

byId("mine").addEventListener("click", () => {
  visit.set("isOwner", true);
  banner.hidden = true;
});
