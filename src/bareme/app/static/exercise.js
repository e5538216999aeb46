// An exercise's pages: what was typed is not lost, and files that were edited by hand are noticed.
import { $, $$, request } from "./common.js";
import "./forms.js";

const form = $("[data-guarded]");
form?.addEventListener("input", () => {
  form.dataset.unsaved = "";
  $("#unsaved")?.removeAttribute("hidden");
  for (const element of $$(".saved")) element.hidden = true;
});
const hasTyping = () => form && "unsaved" in form.dataset;

addEventListener("beforeunload", (event) => {
  if (form?.id === "settings" && hasTyping()) event.preventDefault();
});

addEventListener("focus", async () => {
  const { stamp, stampAddress } = $("main").dataset;
  const now = await request(stampAddress).then((response) => response.json(), () => null);
  if (!now || now.stamp === stamp || $(".working:not([data-at-once] *, [hidden])")) return;
  // Choosing a file takes the focus too, and a new page would forget the choice.
  if (hasTyping()) $("#outdated").hidden = form.id !== "settings";
  else if (!$(".drop")) location.reload();
});
