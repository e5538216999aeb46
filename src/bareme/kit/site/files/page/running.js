// The Run button, and the console. A program has its own Python, so it cannot disturb a check.
//
// A worker cannot wait for the page without special headers. So a program that asks for input is
// ended, and run again with one more answer: bareme.kit.site.browser.running hides the repetition.

import { byId, element, tell, text } from "./page.js";
import { Died, Python, Stopped } from "./python.js";

const STYLES = { stdout: "", stderr: "error", note: "note" };

const output = byId("output");
const form = byId("input");

function print(content, className = "") {
  const last = output.lastElementChild;
  if (last?.tagName === "SPAN" && last.className === className) last.firstChild.appendData(content);
  else output.append(element("span", { className }, content));
  scrollSoon();
}

let isScrolling = false;
function scrollSoon() {
  if (isScrolling) return;
  isScrolling = true;
  requestAnimationFrame(() => {
    isScrolling = false;
    output.scrollTop = output.scrollHeight;
  });
}

function printPlace({ file, line, label }) {
  const link = element("button", { className: "place" }, label);
  Object.assign(link.dataset, { file, line });
  output.append(link);
  scrollSoon();
}

/** A turtle's drawing grows in its place. Its SVG is the checker's own, made from numbers. */
function showPicture({ name, svg, png, label }) {
  const content = svg ? { innerHTML: svg } : {};
  const image = png ? [element("img", { src: `data:image/png;base64,${png}`, alt: label })] : [];
  const figure = element("figure", { id: `picture-${name}`, ...content }, ...image);
  const earlier = byId(figure.id);
  if (earlier) return earlier.replaceWith(figure);
  output.append(figure);
  scrollSoon();
}

function showRunning(isRunning) {
  const [shown, hidden] = (isRunning ? ["stop", "run"] : ["run", "stop"]).map(byId);
  const hadFocus = document.activeElement === hidden || form.contains(document.activeElement);
  shown.hidden = false;
  hidden.hidden = form.hidden = true;
  if (hadFocus) shown.focus();
}

export class Running {
  python = new Python();
  /** The run under way, as a promise. */
  #current = null;
  /** Ends the wait for an answer, if there is one. */
  #refuseInput = null;
  /** The lines at which the program was last seen. */
  #whereabouts = [];

  /** `onFailure` is called when Python does not start. */
  constructor(onFailure) {
    this.onFailure = onFailure;
    form.addEventListener("submit", (event) => event.preventDefault());
    byId("stop").addEventListener("click", () => this.stop());
    byId("close-console").addEventListener("click", () => this.close());
  }

  /** Runs the file on show, or else the first that holds Python or the queries. */
  async run(work, shown) {
    const canRun = (name) => name && (name.endsWith(".py") || name === work.exercise.queries);
    const main = [shown, ...work.names()].find(canRun);
    if (!main) return tell(text("nothingToRun"));
    while (this.#current) await this.stop();
    byId("console").hidden = false;
    byId("console-title").textContent = text("output", { file: main });
    showRunning(true);
    this.#current = this.#converse(work.exercise, work.files(), main)
      .then((ending) => {
        if (ending === "flooded") this.#showStop(`\n${text("flooded")}`, "error");
        else print(text("finished"), "note");
      })
      .catch(async (error) => {
        if (error instanceof Stopped) return this.#showStop(text("stopped"), "note");
        if (error instanceof Died) return print(text("crashed"), "error");
        await this.onFailure();
        print(`${text("failed")}\n${error.message}`, "error");
      })
      .finally(() => {
        this.#current = this.#refuseInput = null;
        showRunning(false);
      });
  }

  stop() {
    if (this.#refuseInput) this.#refuseInput(new Stopped());
    else if (this.#current) this.python.stop();
    return this.#current;
  }

  close() {
    byId("console").hidden = true;
    return this.stop();
  }

  async forget() {
    await this.close();
    output.replaceChildren();
    form.reset();
  }

  #showStop(message, className) {
    print(message, className);
    if (this.#whereabouts.length > 0) print(` ${text("wasAt")}`, className);
    this.#whereabouts.forEach(printPlace);
  }

  async #converse(exercise, files, main) {
    output.replaceChildren();
    this.#whereabouts = [];
    print(text("loading"), "note");
    const request = { files, main, seed: Math.floor(Math.random() * 2 ** 31), answers: [] };
    let started;
    const listeners = {
      running: () => {
        if (request.answers.length > 0) return;
        output.replaceChildren();
        started = Date.now() / 1000;
      },
      output: (message) => print(message.text, STYLES[message.stream]),
      place: printPlace,
      picture: showPicture,
      whereabouts: ({ places }) => (this.#whereabouts = places),
    };
    for (;;) {
      const ending = await this.python.call("run", exercise, request, listeners);
      if (ending !== "needs_input") return ending;
      const answer = await this.#ask();
      print(`${answer}\n`, "typed");
      request.answers.push([answer, Date.now() / 1000 - started]);
    }
  }

  async #ask() {
    form.hidden = false;
    form.answer.readOnly = false;
    form.answer.focus();
    scrollSoon();
    await new Promise((resolve, reject) => {
      form.onsubmit = resolve;
      this.#refuseInput = reject;
    });
    this.#refuseInput = null;
    const answer = form.answer.value;
    form.answer.value = "";
    form.answer.readOnly = true; // it stays, or a tablet's keyboard would close at each answer
    return answer;
  }
}
