// Forms that may start a job. The page stays until it succeeds, so an error keeps what was filled in.
import { $, $$, follow, load, post, write } from "./common.js";
import { changedFile, forgetFiles, withFiles } from "./drops.js";
import { agrees } from "./trust.js";

async function run(form, start) {
  const area = $(`[data-for="${form.getAttribute("id")}"]`) ?? form;
  const [problem, working] = [$(".problem", area), $(".working", area)];
  const buttons = [...form.elements].filter((element) => element.type === "submit");
  const show = ({ done, total, step = "" }) => {
    if (total) Object.assign($("progress", working), { max: total, value: done });
    else $("progress", working).removeAttribute("value");
    $("output", working).textContent = total ? `${done} / ${total}` : step;
  };
  const started = start();
  show({});
  problem.hidden = true;
  working.hidden = false;
  for (const button of buttons) button.disabled = true;
  const finish = async (asked) => {
    const { job, then } = await asked;
    $(".stop", working).onclick = () => post(job);
    try {
      if (job) await follow(job, show);
    } catch (error) {
      if (error.question && (await agrees(error.question))) return finish(start());
      throw error;
    }
    return then;
  };
  try {
    const then = await finish(started);
    if (form.dataset.thenSubmit) handOver(form);
    else if (form.dataset.into) await bringIn(form, then);
    else goTo(then, form);
  } catch (error) {
    const file = await changedFile(form);
    write(problem, file ? document.body.dataset.fileChanged.replace("{file}", () => file) : error.message);
    problem.hidden = false;
    for (const button of buttons) if (button.name === "overwrite") button.hidden = !error.conflict;
  }
  working.hidden = true;
  for (const button of buttons) button.disabled = false;
}

/** What this form has done was all that another one lacked. */
function handOver(form) {
  form.hidden = true;
  document.getElementById(form.dataset.thenSubmit).requestSubmit();
}

function goTo(address, form) {
  delete form.dataset.unsaved;
  const [here, there] = [location.href, address].map((each) => new URL(each, location).href.split("#")[0]);
  if (here === there) location.reload();
  else location.assign(address);
}

/** Takes from another page the elements that the form names, and leaves the rest as it was typed. */
async function bringIn(form, address) {
  const [page] = await load(address);
  for (const fresh of $$(form.dataset.into, page)) {
    const old = document.getElementById(fresh.id);
    if (!old) continue;
    const ticked = $$(":checked", old).map(({ value }) => value);
    old.replaceWith(fresh);
    if (!fresh.matches("[data-ticked]")) {
      for (const box of $$("[type=checkbox]:not(.offer *)", fresh)) box.checked = ticked.includes(box.value);
    }
    if (fresh.matches("[role=status], [aria-live]")) fresh.scrollIntoView({ block: "nearest" });
    startAtOnce(fresh);
  }
  // After a refusal, the same files may be sent again with one more.
  if (!$("#imported > .problem")) forgetFiles(form);
}

function startAtOnce(within) {
  for (const form of $$("form[data-at-once]", within)) form.requestSubmit();
  if (within !== document) for (const link of $$("a[data-at-once]", within)) link.click();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-job]")) return;
  event.preventDefault();
  run(form, () => post(form.getAttribute("action"), withFiles(form, event.submitter)));
});
for (const form of $$("form[data-running]")) run(form, () => ({ job: form.dataset.running, then: form.dataset.then }));
$("[data-when-chosen]")?.addEventListener("chosen", ({ target }) => target.form.requestSubmit());
startAtOnce(document);
// What would move is no longer what the ticks say.
$("#rehearse")?.addEventListener("change", () => $("#outcome")?.remove());
