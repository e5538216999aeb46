// The class page in the app: a cell leads to its answer, Marking follows the sort, and the review
// shows once it has ended.
import { $, $$, follow, load, post, toast } from "./common.js";
import "./forms.js";

const FIRST_QUESTION = 3; // after the name, the mark and the points

const MARKING = new URL("mark/", location.href).href;
const studentOf = (address) => new URL(address).searchParams.get("student");
let sorting = null; // until the links carry the sort

/** class.js has sorted the grid, and left the students' links on it in their order. */
async function carrySort() {
  const { sortedLinks } = $("#grid"); // with those that a search hides
  const students = $("#grid [aria-sort]") && sortedLinks.map(({ href }) => studentOf(href)).join(" ");
  const { sort } = students ? await post(`${MARKING}sort`, { students }) : {};
  for (const link of [...$$("a"), ...sortedLinks].filter(({ href }) => href.startsWith(MARKING))) {
    const address = new URL(link.href);
    if (sort) address.searchParams.set("sort", sort);
    else address.searchParams.delete("sort");
    link.href = address;
  }
}

function followSort() {
  const turn = Promise.resolve(sorting)
    .then(carrySort)
    .catch((error) => toast(error.message, true))
    .finally(() => (sorting = sorting === turn ? null : sorting));
  sorting = turn;
}

$("#grid .sortable").addEventListener("click", followSort);
if ($("#grid [aria-sort]")) followSort();

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a");
  if (!sorting || !link?.href.startsWith(MARKING) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  await sorting;
  location.assign(link.href);
});

$("#grid").addEventListener("click", async ({ target }) => {
  if (!target.matches("td[title]")) return;
  await sorting;
  const address = new URL($$(".column")[target.cellIndex - FIRST_QUESTION].href);
  address.searchParams.set("student", studentOf($("a", target.parentElement).href));
  location.assign(address);
});

if ($("#reviewing")) {
  follow($("#reviewing").href, () => {}, 2000)
    .then(() => load(location.href))
    .then(([page]) => $("#attention").replaceWith($("#attention", page)))
    .then(followSort)
    .catch(() => {}); // the Review tab says what went wrong
}
