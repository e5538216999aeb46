// Which of the statement, the work and the result is on show. A wide screen always shows the work,
// beside one of the other two.

import { byId, onTabChosen, selectTab } from "./page.js";

const narrow = matchMedia("(max-width: 739px)"); // as in layout.css
const state = document.body.dataset;

export function showView(view) {
  state.view = view;
  if (view !== "work") state.side = view;
  const selected = narrow.matches ? state.view : state.side;
  selectTab(byId("views"), (tab) => tab.dataset.view === selected);
}

onTabChosen(byId("views"), (tab) => showView(tab.dataset.view));
narrow.addEventListener("change", () => showView(state.view));
