// The Check button. Python grades the work and words the result: this only shows it.

import { byId, element, text } from "./page.js";
import { Died, Python } from "./python.js";

const MOST_RESTARTS = 40;

export class Checking {
  #python = new Python();
  /** By exercise: the last `report`, the `files` that it is about, and the current `progress`. */
  #results = new Map();
  #isBusy = false;

  /** `onFailure` is called when Python does not start. */
  constructor(onFailure) {
    this.onFailure = onFailure;
  }

  /** A check that is under way ends unseen. */
  forget(work) {
    this.#results.delete(work);
    this.#showReport();
  }

  /** Shows an exercise's last result, and gets Python ready while the student reads. */
  select(work) {
    this.work = work;
    this.#showReport();
    this.#prepare(work.exercise);
  }

  /** Says whether the result on show is still that of the work. */
  refresh() {
    const { files, report, progress } = this.#resultOf(this.work);
    const isOutdated = Boolean(report) && files !== JSON.stringify(this.work.files());
    byId("outdated").hidden = !isOutdated || Boolean(progress);
    byId("progress").textContent = progress ?? (report ? "" : text("notChecked"));
    byId("result").setAttribute("aria-busy", Boolean(progress));
    byId("check").setAttribute("aria-disabled", this.#isBusy);
  }

  async check() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    const { work } = this;
    const result = this.#resultOf(work);
    const files = work.files();
    const say = (name) => {
      result.progress = text(name);
      this.refresh();
    };
    try {
      result.report = element("div", { innerHTML: await this.#grade(work.exercise, files, say) });
    } catch (error) {
      await this.onFailure();
      const cause = element("pre", { className: "cause" }, error.message);
      result.report = element("div", { className: "failure" }, text("failed"), cause);
    }
    Object.assign(result, { files: JSON.stringify(files), progress: undefined });
    this.#isBusy = false;
    this.#showReport();
  }

  /**
   * Python stops most endless loops itself. If it hangs or crashes all the same, another takes over,
   * and is told which step is `fatal` so that it does not run that one.
   */
  async #grade(exercise, files, say) {
    const fatal = {};
    say("loading");
    for (let restarts = 0; ; restarts++) {
      let step = null;
      const listeners = {
        checking: () => restarts === 0 && say("checking"),
        alive: (message) => (step = message.step),
      };
      try {
        const values = { files, fatal, absent: exercise.absent };
        const outcome = await this.#python.call("check", exercise, values, listeners);
        if (outcome.has_grown_large) {
          this.#python.stop();
          this.#prepare(exercise);
        }
        return outcome.html;
      } catch (error) {
        const canResume = error instanceof Died && step && !(step in fatal);
        if (!canResume || restarts >= MOST_RESTARTS) throw error;
        fatal[step] = error.cause;
        say("resuming");
      }
    }
  }

  #prepare(exercise) {
    this.#python.call("prepare", exercise).catch(() => {}); // a check would say why
  }

  #resultOf(work) {
    if (!this.#results.has(work)) this.#results.set(work, {});
    return this.#results.get(work);
  }

  #showReport() {
    byId("report").replaceChildren(this.#resultOf(this.work).report ?? "");
    byId("result").scrollTop = 0;
    this.refresh();
  }
}
