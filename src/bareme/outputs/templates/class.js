"use strict";
// Sorts and filters the grid. Only a few hundred rows are laid out at once.
const grid = document.getElementById("grid");
const search = document.getElementById("search");
const more = document.getElementById("more");
const headers = [...grid.querySelectorAll(".sortable th")];
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
const listed = [...grid.tBodies[0].rows];
const names = new Map(listed.map((row) => [row, plain(row.cells[0].textContent)]));
const step = Number(grid.dataset.rows);
let ordered = listed;
let limit = step;

function show() {
  const wanted = plain(search.value.trim());
  const found = ordered.filter((row) => names.get(row).includes(wanted));
  const shown = found.slice(0, limit);
  for (const row of shown) row.hidden = false;
  const body = document.createElement("tbody");
  body.append(...shown);
  grid.tBodies[0].replaceWith(body);
  more.hidden = found.length <= limit;
}

// A third click brings back the order of the class list.
function sortBy(column) {
  const next = { null: "ascending", ascending: "descending", descending: null };
  const direction = next[headers[column].getAttribute("aria-sort")];
  for (const header of headers) header.removeAttribute("aria-sort");
  ordered = listed;
  if (direction) {
    headers[column].setAttribute("aria-sort", direction);
    const sign = direction === "ascending" ? 1 : -1;
    const value = (row) => (column ? Number(row.cells[column]?.dataset.value ?? -2) : names.get(row));
    const compare = column ? (a, b) => a - b : collator.compare;
    const keyed = listed.map((row) => [value(row), row]);
    ordered = keyed.sort((a, b) => sign * compare(a[0], b[0])).map((pair) => pair[1]);
  }
  show();
}

headers.forEach((header, column) => header.addEventListener("click", () => sortBy(column)));
search.addEventListener("input", show);
more.addEventListener("click", () => {
  limit *= 2;
  show();
});
