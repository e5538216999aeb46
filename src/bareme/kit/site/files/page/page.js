// What the other scripts share: the site's settings, its texts, and small helpers for the page.

export const byId = (id) => document.getElementById(id);
export const settings = JSON.parse(byId("settings").textContent);
export const siteAddress = (path) => new URL(path, document.baseURI).href;

const texts = JSON.parse(byId("texts").textContent);

/** A text of page.html, with its {placeholders} filled in. */
export function text(name, values = {}) {
  return texts[name].replace(/\{(\w+)\}/g, (_, key) => values[key]);
}

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function showTime(milliseconds) {
  const parts = { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" };
  return new Date(milliseconds).toLocaleString(settings.language, parts);
}

/** Shows a dialog, and gives the value of the button that closed it. */
export function answerTo(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true });
  });
}

export const confirmed = async (dialog) => (await answerTo(dialog)) === "yes";

export function tell(message) {
  byId("message").textContent = message;
  return confirmed(byId("message-dialog"));
}

/** Marks the selected tab of a list. Only that one is a stop of the Tab key. */
export function selectTab(list, isSelected) {
  for (const tab of list.children) {
    tab.setAttribute("aria-selected", isSelected(tab));
    tab.tabIndex = isSelected(tab) ? 0 : -1;
  }
}

/** Calls `choose` with the tab that is clicked, or reached with the arrow keys. */
export function onTabChosen(list, choose) {
  list.addEventListener("click", (event) => {
    const tab = event.target.closest("[role=tab]");
    if (tab) choose(tab);
  });
  list.addEventListener("keydown", (event) => {
    const tabs = [...list.children].filter((tab) => tab.offsetParent);
    const now = tabs.indexOf(event.target);
    const next = { ArrowLeft: now - 1, ArrowRight: now + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    const tab = tabs.at(next % tabs.length);
    choose(tab);
    tab.focus();
  });
}
