// Connects the page's buttons and keys to its parts.

import { Checking } from "./checking.js";
import { download } from "./downloading.js";
import { Editor } from "./editor.js";
import { askWhoseWork, makeRoom } from "./leaving.js";
import { open } from "./opening.js";
import { byId, confirmed, settings, siteAddress, tell, text } from "./page.js";
import { Running } from "./running.js";
import { lookForUpdate, recover, resume } from "./updating.js";
import { showView } from "./views.js";
import { labelOf, Work } from "./work.js";

const works = settings.exercises.map((exercise) => new Work(exercise));
const checking = new Checking(() => recover("check", editor.name));
const running = new Running(() => recover("run", editor.name));
const editor = new Editor(() => checking.refresh());
const anchorOf = (work) => `#${encodeURIComponent(work.exercise.id)}`;
let current;

function showExercise() {
  current = works.find((work) => anchorOf(work) === location.hash) ?? works[0];
  const isCurrent = (node) => node.dataset.exercise === current.exercise.id;
  for (const link of byId("exercises").children) link.setAttribute("aria-current", isCurrent(link));
  byId("exercises").querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
  for (const statement of byId("statement").children) statement.hidden = !isCurrent(statement);
  document.title = current.exercise.title;
  byId("language").hash = anchorOf(current);
  running.close();
  editor.show(current);
  checking.select(current);
  showView("statement");
  byId("statement").scrollTop = 0;
}

/** After the saved files changed other than by typing here. */
function showSavedWork(name) {
  const erased = works.filter((work) => work.wasErased());
  for (const work of erased) {
    editor.forget(work);
    checking.forget(work);
  }
  if (erased.includes(current)) running.forget();
  if (erased.length > 0) {
    for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close("");
    askWhoseWork();
  }
  editor.show(current, name);
  checking.refresh();
}

function run() {
  showView("work");
  running.run(current, editor.name);
}

function check() {
  showView("result");
  checking.check();
  lookForUpdate();
}

const offerDownload = () => download(works, current, editor.name);

async function startAsNewStudent() {
  await makeRoom(works, offerDownload);
  showSavedWork();
}

async function closeTab() {
  const [work, name] = [current, editor.name];
  byId("close-title").textContent = text("closeTab", { file: labelOf(name) });
  if (!(await confirmed(byId("close-dialog")))) return;
  work.remove(name);
  showSavedWork();
}

/** For an action that a reload interrupted. */
const withFile = (action) => (name) => {
  showSavedWork(name);
  action();
};

async function startAgain() {
  if (!(await confirmed(byId("restart-dialog")))) return;
  current.erase();
  showSavedWork();
}

async function openPicked({ target: picker }) {
  const picked = [...picker.files];
  picker.value = ""; // or picking the same file again would do nothing
  byId("open").setAttribute("aria-busy", true);
  try {
    await running.stop(); // its Python reads the files
    const opened = await open(picked, works, current, running.python);
    if (opened.length === 0) return;
    const first = opened.find(({ work }) => work === current) ?? opened[0];
    if (first.work !== current) {
      history.pushState(null, "", anchorOf(first.work));
      showExercise();
    }
    showSavedWork(first.name);
    showView("work");
  } catch (error) {
    await recover("open");
    tell(`${text("failed")}\n${error.message}`);
  } finally {
    byId("open").setAttribute("aria-busy", false);
  }
}

function goToPlace({ target }) {
  const place = target.closest("button.place");
  if (!place) return;
  showView("work");
  editor.goTo(place.dataset.file, Number(place.dataset.line));
}

function useShortcut(event) {
  if (!(event.ctrlKey || event.metaKey) || document.querySelector("dialog[open]")) return;
  if (event.key === "Enter") (event.shiftKey ? check : run)();
  // The work is already saved, and Ctrl+S would save the page instead.
  if (event.key === "Enter" || event.key === "s") event.preventDefault();
}

/** Browsers allow it only on https addresses, and not in every private window. */
async function keepForOffline() {
  await navigator.serviceWorker.register(siteAddress("offline.js"), { updateViaCache: "none" });
  await navigator.serviceWorker.ready;
  byId("offline").hidden = false;
}

byId("run").addEventListener("click", run);
byId("check").addEventListener("click", check);
byId("restart").addEventListener("click", startAgain);
byId("download").addEventListener("click", offerDownload);
byId("new-student").addEventListener("click", startAsNewStudent);
byId("not-mine").addEventListener("click", startAsNewStudent);
byId("close-tab").addEventListener("click", closeTab);
byId("put-back").addEventListener("click", () => showSavedWork(current.putBack(editor.name)));
byId("open").addEventListener("click", () => byId("picker").click());
byId("picker").addEventListener("change", openPicked);
addEventListener("click", goToPlace);
addEventListener("keydown", useShortcut, { capture: true });
addEventListener("hashchange", showExercise);
addEventListener("storage", () => showSavedWork()); // the same site, in another tab
addEventListener("pageshow", () => showSavedWork()); // the Back button revives a page as it was

showExercise();
askWhoseWork();
resume({ run: withFile(run), check: withFile(check) });
byId("not-started").remove();
keepForOffline().catch(() => {});
