// The page's end of a worker that runs Python. The page stays usable whatever Python does.

import { settings, siteAddress } from "./page.js";

const LOOK_MS = 250;

/** The worker was ended on purpose. */
export class Stopped extends Error {}

/** The worker crashed, or hung. `cause` is what the engine calls that. */
export class Died extends Error {}

export class Python {
  #worker = null;
  #pending = null;
  #queue = Promise.resolve();
  /** The seconds that Python may still stay silent. */
  #patience = Infinity;

  constructor() {
    // Counting looks, rather than reading a clock, leaves out the time that a tablet sleeps.
    setInterval(() => {
      this.#patience -= LOOK_MS / 1000;
      if (this.#patience < 0) this.stop(new Died("Python hangs", { cause: "cpu" }));
    }, LOOK_MS);
  }

  /**
   * Calls a function of bareme.kit.site.browser.requests, after the calls already made.
   * `listeners` get the events that it sends meanwhile.
   */
  call(action, exercise, values = {}, listeners = {}) {
    const request = {
      action,
      values,
      language: settings.language,
      exercise: {
        id: exercise.id,
        course: siteAddress(exercise.course),
        packages: exercise.packages,
      },
      addresses: {
        pyodide: siteAddress(settings.pyodide),
        packages: siteAddress(settings.packages),
      },
    };
    const result = this.#queue.then(() => this.#send(request, listeners));
    this.#queue = result.catch(() => {});
    return result;
  }

  /** Ends the worker, and the call under way. The next call starts another. */
  stop(reason = new Stopped()) {
    this.#worker?.terminate();
    this.#worker = null;
    this.#settle()?.reject(reason);
  }

  #send(request, listeners) {
    this.#worker ??= this.#start();
    this.#worker.postMessage(request);
    return new Promise((resolve, reject) => (this.#pending = { resolve, reject, listeners }));
  }

  #start() {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => worker === this.#worker && this.#receive(data);
    worker.onerror = (event) => this.stop(new Error(event.message ?? "worker.js"));
    return worker;
  }

  #receive(message) {
    if (message.event === "done") return this.#settle()?.resolve(message.result);
    if (message.event === "failed") return this.stop(new Error(message.error));
    if (message.event === "crashed") return this.stop(new Died(message.error, { cause: "crash" }));
    if (message.event === "alive") this.#patience = message.patience ?? Infinity;
    this.#pending?.listeners[message.event]?.(message);
  }

  #settle() {
    const pending = this.#pending;
    this.#pending = null;
    this.#patience = Infinity;
    return pending;
  }
}
