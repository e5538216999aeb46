// The marking page: what each click and each key does.
import { $, $$, toast } from "./common.js";
import "./forms.js";
import { isUnsent } from "./patch.js";
import { chooseLine, cursor, edit, finishPin, firstLine, steer } from "./pins.js";
import { rememberReach, showReach } from "./reach.js";
import { catchUp, go, hasFailed, isBusy, save, undo } from "./saving.js";

const TYPING_PAUSE = 1500; // milliseconds, after which a comment is saved
const FIELDS = "#score, #comment, #group_comment";
const MODIFIERS = ["Shift", "CapsLock", "Control", "Meta"];
let wasWaiting = false;
let typing;
let keysAhead = null; // those pressed while the next answer is on its way
let isInNumber = false; // a score is being typed outside its field
let isChoosingReach = false;

function saveField(field) {
  if (!isUnsent(field)) return;
  field.dataset.sent = field.value;
  save(field.name, { [field.name]: field.value });
}

function saveTyping() {
  clearTimeout(typing);
  $$(FIELDS).forEach(saveField);
  finishPin();
}

async function moveTo(where) {
  saveTyping();
  keysAhead ??= [];
  const left = $("#desk").dataset.address;
  await go(where);
  const keys = keysAhead ?? [];
  keysAhead = null;
  // They were meant for another answer than this one.
  if ($("#desk").dataset.address !== left) keys.forEach(replay);
}

/** After an answer that was waiting comes the next that waits. Otherwise, simply the next. */
const moveOn = () => moveTo(() => $(wasWaiting ? "#waiting" : "#next").href);

function focusOn(field) {
  field.focus();
  if (field.matches("input")) field.select();
  else if (field.matches("textarea")) field.selectionStart = field.value.length;
  else if (field.matches("select")) field.showPicker?.(); // closed, each arrow would choose at once
}

function arrive() {
  isInNumber = false;
  wasWaiting = "waits" in $("#score-card").dataset;
  $("#rail [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  const line = firstLine();
  if (line && line.getBoundingClientRect().top > innerHeight / 2 && innerWidth > 960) {
    $("#work").scrollTop = line.getBoundingClientRect().top - $("#work").getBoundingClientRect().top - 60;
  }
  $("#work").focus({ preventScroll: true });
  // Through a blob, a PDF cannot learn the app's address.
  $$("[data-pdf]").forEach(async (frame) => {
    const response = await fetch(frame.dataset.pdf);
    if (!response.ok) return;
    const blob = URL.createObjectURL(new Blob([await response.blob()], { type: "application/pdf" }));
    frame.src = `${blob}#navpanes=0&view=FitH`;
    document.addEventListener("arrival", () => URL.revokeObjectURL(blob), { once: true });
  });
}

/** The case of a letter comes from Shift alone, whatever Caps Lock says. */
function nameOf({ key, code, shiftKey }) {
  if (/^[a-z]$/i.test(key)) return shiftKey ? key.toUpperCase() : key.toLowerCase();
  // On a French keyboard, the digits' keys give other signs unless Shift is held.
  return code.match(/^Digit(\d)$/)?.[1] ?? key;
}

/** Tells whether the key was a command. */
function press(event) {
  const key = nameOf(event);
  const command = event.ctrlKey || event.metaKey;
  const field = document.activeElement.closest("input:not([type=checkbox]), textarea, select");
  const target = $$("[data-key]").find((element) => element.dataset.key.split(" ").includes(key));
  const givesMark = target?.matches("#score-card button");
  const act = (action) => (action(), true);
  const continuesNumber = isInNumber;
  isInNumber = false;
  if (cursor() && steer(key)) return true;
  if (key === "Escape") return act(() => (finishPin(), $("#work").focus({ preventScroll: true })));
  if (key === "Enter" && (command || field?.id === "score")) return event.repeat || act(moveOn);
  // After a number, letters stay commands, but for those that would replace what was just typed.
  const leavesScore = field?.id === "score" && /^[\d.,%]*$/.test(field.value) && !(givesMark && isUnsent(field));
  if (field && !(leavesScore && !command && /^[a-z?]$/i.test(key))) return false;
  if (key === "Enter" && document.activeElement.matches("a, button, summary")) return false;
  if (command ? key.toLowerCase() === "z" : key === "U") return act(() => undo(event.shiftKey ? "redo" : "undo"));
  if (command) return false;
  if (key === "l") return act(chooseLine);
  // The 5 of a "0.5" that was typed without S is not the fifth comment.
  isInNumber = /^[\d.,]$/.test(key) && (continuesNumber || !target);
  if (isInNumber) return act(() => toast($("#desk").dataset.typeScore));
  if (!target) return false;
  if (givesMark && event.repeat) return true;
  return act(() => (target.matches("input, textarea, select") ? focusOn(target) : target.click()));
}

/** Does what the browser would have done with a key. */
function replay(event) {
  if (keysAhead) return keysAhead.push(event);
  const field = document.activeElement;
  if (press(event) || !field.matches("input, textarea")) return;
  const fields = $$("#desk :is(input:not([type=hidden]), textarea, button)");
  if (event.key === "Tab") fields[fields.indexOf(field) + (event.shiftKey ? -1 : 1)]?.focus();
  else if (event.key === "Enter" && field.form) field.form.requestSubmit();
  else if (event.key === "Enter") document.execCommand("insertLineBreak");
  else if (event.key === "Backspace") document.execCommand("delete");
  else if (event.key.length === 1) document.execCommand("insertText", false, event.key);
}

document.addEventListener("keydown", (event) => {
  const isBrowsers = event.altKey || /^F\d/.test(event.key) || MODIFIERS.includes(event.key);
  if (isBrowsers || event.isComposing || $("#keys").open) return;
  isChoosingReach = false;
  if (keysAhead && !event.ctrlKey && !event.metaKey) keysAhead.push(event);
  else if (!press(event)) return;
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  const within = (selector) => event.target.closest(selector);
  const link = within("a[data-go]");
  const button = within("#score-card button[name]:not(form *)");
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    moveTo(() => link.href);
  } else if (button) {
    if (event.detail) $("#work").focus({ preventScroll: true }); // or Enter would press it again
    if (event.detail > 1) return; // the second half of a double click
    saveTyping();
    const topic = button.closest("li")?.id ?? (button.closest(".actions") ? "score" : button.name);
    // By the time its turn comes, the button may withdraw what it gave.
    save(topic, () => ({ [button.name]: button.value }));
  } else if (within("#undo")) {
    saveTyping();
    undo();
  } else if (within("#show-keys")) {
    $("#keys").showModal();
  } else if (within("[data-file] .pin")) {
    edit(within(".pin").previousElementSibling);
  } else if (within("[data-file] [data-line]") && getSelection().isCollapsed) {
    edit(within("[data-line]"));
  } else if (within(".attachment img")) {
    event.target.style.rotate = `${(parseInt(event.target.style.rotate) || 0) + 90}deg`;
  }
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches(".comment-form")) return;
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(form, event.submitter));
  $("#work").focus({ preventScroll: true });
  await save(form.action, fields, form.action);
  if (hasFailed() || form.text.value !== fields.text) return;
  form.reset();
  form.closest("details")?.removeAttribute("open");
});

document.addEventListener("input", ({ target }) => {
  if (!target.matches("#score-card textarea")) return;
  clearTimeout(typing);
  typing = setTimeout(() => saveField(target), TYPING_PAUSE);
});
// A score that is left for one of these boxes waits to learn whom it is for.
document.addEventListener("pointerdown", ({ target }) => {
  isChoosingReach = Boolean(target.closest("#reach label"));
});
document.addEventListener("change", ({ target }) => {
  if (target.matches(FIELDS) && !isChoosingReach) saveField(target);
  if (target.matches("#reach input")) {
    rememberReach(target);
    saveTyping();
  }
  if (target.id === "question") moveTo(() => target.value);
});
document.addEventListener("preference", (event) => {
  if (event.detail !== "hide_names") return;
  event.preventDefault();
  for (const message of $$("#toast, #trouble[hidden] .words")) message.replaceChildren(); // it may hold a name
  $("#toast").className = "";
  catchUp();
});
document.addEventListener("arrival", arrive);
// What is being typed was typed against the mark on show: a newer one must then be a conflict.
addEventListener("focus", () => $$(FIELDS).some(isUnsent) || catchUp());
addEventListener("popstate", () => {
  const { pathname, search } = location;
  if (pathname + search === $("#desk").dataset.address) return; // a link to a line
  saveTyping();
  go(() => pathname + search, false);
});
addEventListener("beforeunload", (event) => {
  saveTyping();
  if (isBusy() || hasFailed()) event.preventDefault();
});
showReach();
arrive();
