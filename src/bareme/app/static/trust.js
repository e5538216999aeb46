// Asking whether an exercise may run outside the sandbox.
import { $, post } from "./common.js";

/** `question` comes from a job that stopped for want of an answer. The app remembers a yes. */
export async function agrees(question) {
  const dialog = $("#trust");
  const paragraph = (text) => Object.assign(document.createElement("p"), { textContent: text });
  $(".reasons", dialog).replaceChildren(...question.reasons.map(paragraph));
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resume) => dialog.addEventListener("close", resume, { once: true }));
  if (dialog.returnValue !== "yes") return false;
  await post(dialog.dataset.action, question.exercises.map((id) => ["exercise", id]));
  return true;
}
