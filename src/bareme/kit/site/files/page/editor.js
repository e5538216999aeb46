// The code editor, and its tabs.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import * as commands from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import * as language from "@codemirror/language";
import { Annotation, EditorState } from "@codemirror/state";
import * as view from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

import { byId, element, onTabChosen, selectTab, text } from "./page.js";
import { labelOf } from "./work.js";

const { EditorView, keymap } = view;
const alreadySaved = Annotation.define();

/** Tab indents the selected lines, or else types spaces. */
function indent(editor) {
  const { state } = editor;
  if (state.readOnly || !state.selection.main.empty) return commands.indentMore(editor);
  editor.dispatch(state.replaceSelection("    "), { scrollIntoView: true, userEvent: "input" });
  return true;
}

const EXTRA_KEYS = { indent, unindent: commands.indentLess, undo: commands.undo };
const FOR_PYTHON = [
  pythonLanguage,
  language.syntaxHighlighting(classHighlighter),
  language.indentOnInput(),
  language.bracketMatching(),
  closeBrackets(),
  keymap.of(closeBracketsKeymap),
];
const FOR_EVERY_FILE = [
  view.lineNumbers(),
  view.highlightActiveLine(),
  view.highlightActiveLineGutter(),
  view.highlightSpecialChars(),
  language.indentUnit.of("    "),
  commands.history(),
  keymap.of([
    { key: "Tab", run: indent, shift: commands.indentLess },
    ...commands.defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), // that one is Run
    ...commands.historyKeymap,
  ]),
];

export class Editor {
  /** The state of each file that was on show, with its undo history: by work, then by name. */
  #states = new Map();
  #view = new EditorView({ parent: byId("editor") });

  /** `onChange` is called once a change is saved. */
  constructor(onChange) {
    this.onChange = onChange;
    onTabChosen(byId("files"), (tab) => this.#select(tab.dataset.name));
    // Keeping the focus in the editor keeps a tablet's keyboard open.
    byId("keys").addEventListener("mousedown", (event) => event.preventDefault());
    byId("keys").addEventListener("click", ({ target }) => this.#press(target.closest("button")));
  }

  /** Shows a file of an exercise, as it is saved now. By default, the current one or the first. */
  show(work, name = work === this.work ? this.name : undefined) {
    this.work = work;
    const own = work.names();
    const names = [...new Set([...own, ...work.replacedNames(), ...work.given.keys()])];
    const states = this.#statesOf(work);
    for (const closed of states.keys()) if (!names.includes(closed)) states.delete(closed);
    const tabs = names.map((file) => {
      const tab = element("button", { className: own.includes(file) ? "" : "given" }, labelOf(file));
      tab.setAttribute("role", "tab");
      tab.dataset.name = file;
      return tab;
    });
    byId("files").replaceChildren(...tabs);
    byId("editor").hidden = names.length === 0;
    if (names.length > 0) this.#select(names.includes(name) ? name : names[0]);
  }

  /** Drops the undo history of an exercise's files. `show` must follow. */
  forget(work) {
    this.#states.delete(work);
  }

  goTo(name, line) {
    this.show(this.work, name);
    if (this.name !== name) return;
    const { doc } = this.#view.state;
    const { from, text: content } = doc.line(Math.max(1, Math.min(line, doc.lines)));
    const anchor = from + content.length - content.trimStart().length;
    const effects = EditorView.scrollIntoView(anchor, { y: "center" });
    this.#view.dispatch({ selection: { anchor }, effects });
    this.#view.focus();
  }

  #statesOf(work) {
    if (!this.#states.has(work)) this.#states.set(work, new Map());
    return this.#states.get(work);
  }

  #select(name) {
    const { work } = this;
    this.name = name;
    const state = this.#statesOf(work).get(name) ?? this.#newState(work, name);
    if (state !== this.#view.state) this.#view.setState(state);
    const saved = work.read(name);
    if (saved !== state.doc.toString()) {
      const changes = { from: 0, to: state.doc.length, insert: saved };
      const annotations = [alreadySaved.of(true), commands.isolateHistory.of("full")];
      this.#view.dispatch({ changes, annotations });
    }
    const isReplaced = work.replacedNames().includes(name);
    byId("replaced").hidden = !isReplaced;
    byId("given").hidden = isReplaced || !state.readOnly;
    byId("close-tab").hidden = !work.isExtra(name);
    selectTab(byId("files"), (tab) => tab.dataset.name === name);
  }

  #newState(work, name) {
    const save = ({ docChanged, state, transactions }) => {
      this.#statesOf(work).set(name, state);
      if (!docChanged || transactions.some((change) => change.annotation(alreadySaved))) return;
      work.write(name, state.doc.toString());
      this.onChange();
    };
    return EditorState.create({
      doc: work.read(name),
      extensions: [
        name.endsWith(".py") ? FOR_PYTHON : EditorView.lineWrapping,
        FOR_EVERY_FILE,
        EditorState.readOnly.of(!work.names().includes(name)),
        EditorView.contentAttributes.of({ "aria-label": text("editor", { file: labelOf(name) }) }),
        EditorView.updateListener.of(save),
      ],
    });
  }

  #press(key) {
    const editor = this.#view;
    if (!key || editor.state.readOnly) return;
    const { command, insert } = key.dataset;
    if (command) EXTRA_KEYS[command](editor);
    else editor.dispatch(editor.state.replaceSelection(insert), { userEvent: "input.type" });
    editor.focus();
  }
}
