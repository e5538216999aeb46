// Quitting waits for the work under way, and stays open to tell of any that failed.
import { $, $$, follow, post, write } from "./common.js";

function show(id) {
  for (const section of $$("main > section")) section.hidden = section.id !== id;
}

async function waitFor(job) {
  let isStopped = false;
  $("#stop").onclick = () => {
    isStopped = true;
    post(job);
  };
  show("waiting");
  try {
    await follow(job, ({ done, total }) => total && Object.assign($("progress"), { max: total, value: done }));
  } catch (error) {
    if (!isStopped) throw error;
  }
}

async function quit() {
  try {
    for (;;) {
      show("closing");
      const { job } = await post(location.pathname);
      if (!job) break;
      await waitFor(job);
    }
    $("#bar").hidden = true;
    show("closed");
  } catch (error) {
    write($("#failed .problem"), error.message);
    show("failed");
  }
}

$("#insist").addEventListener("click", quit);
quit();
