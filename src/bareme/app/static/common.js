// What every page of the app uses: requests, messages, and the teacher's preferences.

delete document.body.dataset.starting;

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** A request that failed. Its message is for the teacher. */
export class Refusal extends Error {
  constructor({ error, conflict = false, status = 0, question = null }) {
    super(error);
    Object.assign(this, { conflict, status, question });
  }
}

export async function request(address, options) {
  const headers = { "X-Requested-With": "fetch" };
  const response = await fetch(address, { headers, ...options }).catch(() => null);
  if (response?.ok) return response;
  const told = await response?.json().catch(() => null);
  throw new Refusal(told ? { ...told, status: response.status } : { error: document.body.dataset.unreachable });
}

export async function post(address, fields = {}) {
  const body = fields instanceof FormData ? fields : new URLSearchParams(fields);
  return (await request(address, { method: "POST", body })).json();
}

/** Another page of the app, and the address that it came from in the end. */
export async function load(address) {
  const response = await request(address);
  return [new DOMParser().parseFromString(await response.text(), "text/html"), response.url];
}

/** Resolves once a job has ended, telling `watch` how it is going meanwhile. */
export async function follow(address, watch = () => {}, interval = 300) {
  for (;;) {
    const job = await (await request(address)).json();
    if (!job.running) {
      if (job.error) throw new Refusal(job);
      return;
    }
    watch(job);
    await pause(interval);
  }
}

/** Shows a message as text, with what is between backticks as code. */
export function write(element, message) {
  const pieces = message.split(/`([^`\n]+)`/);
  const code = (text) => Object.assign(document.createElement("code"), { textContent: text });
  element.replaceChildren(...pieces.map((text, index) => (index % 2 ? code(text) : text)));
}

let fading;
export function toast(message, isWarning = false) {
  const element = $("#toast");
  write(element, message);
  element.className = isWarning ? "shown warning" : "shown";
  clearTimeout(fading);
  fading = setTimeout(() => element.classList.remove("shown"), isWarning ? 12000 : 2500);
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-prefer]");
  if (!button) return;
  try {
    await post(document.body.dataset.preferences, { [button.dataset.prefer]: button.value });
    // A page that can bring itself up to date cancels this event.
    const event = new CustomEvent("preference", { cancelable: true, detail: button.dataset.prefer });
    if (document.dispatchEvent(event)) location.reload();
  } catch (error) {
    toast(error.message, true);
  }
});
