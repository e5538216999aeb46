"use strict";
// The class page: sorts and searches the grid, and leads from one student to the next.

// What the tab remembers of this class: the sort, the search, the place, and the links in order:
// those that the search found, and all of them.
const grid = document.getElementById("grid");
const home = new URL(grid ? location.pathname : "../index.html", location.href);
const view = { column: 0, direction: null, search: "", limit: 0, scroll: 0, links: [], allLinks: [] };
try {
  Object.assign(view, JSON.parse(sessionStorage.getItem(home)));
} catch {} // storage may be forbidden: only the memory is lost

function remember() {
  try {
    sessionStorage.setItem(home, JSON.stringify(view));
  } catch {}
}

// "ZOLA Zoé", "zoe zola" and "Zola-Zoe" have the same words.
const LETTERS = { œ: "oe", æ: "ae", ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss" };
function words(text) {
  const letters = text.normalize("NFKD").toLowerCase().replace(/[\p{M}'’‘ʼ`]/gu, "");
  return letters.replace(/[œæøłđıß]/g, (letter) => LETTERS[letter]).match(/[\p{L}\p{N}]+/gu) ?? [];
}

function setUpGrid() {
  const search = document.getElementById("search");
  const more = document.getElementById("more");
  const headers = [...grid.querySelectorAll(".sortable th")];
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
  const listed = [...grid.tBodies[0].rows];
  const name = (row) => row.cells[0].firstChild?.textContent ?? "";
  const searched = (row) => `${name(row)} ${row.querySelector("a")?.title ?? ""}`;
  const linksOf = (rows) => rows.flatMap((row) => row.querySelector("a") ?? []);
  const keys = new Map(listed.map((row) => [row, words(searched(row)).join("")]));
  view.limit ||= Number(grid.dataset.rows);

  function sorted(rows) {
    if (!view.direction) return rows;
    const sign = view.direction === "ascending" ? 1 : -1;
    const score = (row) => Number(row.cells[view.column]?.dataset.value ?? -2);
    const [value, compare] = view.column ? [score, (a, b) => a - b] : [name, collator.compare];
    const keyed = rows.map((row) => [value(row), row]);
    return keyed.sort((a, b) => sign * compare(a[0], b[0])).map((pair) => pair[1]);
  }

  // Only a few hundred rows are laid out at once. The others are there, hidden, for printing.
  function show() {
    const wanted = words(view.search);
    const rows = sorted(listed);
    const found = rows.filter((row) => wanted.every((word) => keys.get(row).includes(word)));
    const body = document.createElement("tbody");
    found.forEach((row, index) => {
      row.hidden = index >= view.limit;
      body.append(row);
    });
    grid.tBodies[0].replaceWith(body);
    for (const header of headers) header.removeAttribute("aria-sort");
    if (view.direction) headers[view.column]?.setAttribute("aria-sort", view.direction);
    more.hidden = found.length <= view.limit;
    document.getElementById("nobody").hidden = found.length > 0;
    grid.sortedLinks = linksOf(rows); // for the app
    view.links = linksOf(found).map((link) => link.getAttribute("href"));
    view.allLinks = grid.sortedLinks.map((link) => link.getAttribute("href"));
    remember();
  }

  headers.forEach((header, column) =>
    header.addEventListener("click", () => {
      // A third click brings back the order of the class list.
      const next = { null: "ascending", ascending: "descending", descending: null };
      view.direction = next[header.getAttribute("aria-sort")];
      view.column = column;
      show();
    }),
  );
  search.addEventListener("input", () => {
    view.search = search.value;
    show();
  });
  more.addEventListener("click", () => {
    view.limit *= 2;
    show();
  });
  document.getElementById("class").addEventListener("click", () => {
    view.scroll = scrollY;
    remember();
  });
  search.value = view.search;
  show();
  return linksOf(listed);
}

// Previous and next follow the grid as the teacher left it, else the order of this page.
function linkNeighbours(review) {
  const anchor = `#${review.id}`;
  const onThisPage = [...document.querySelectorAll(".review")].map(({ id }) => new URL(`#${id}`, location.href));
  const links = [view.links, view.allLinks, onThisPage]
    .map((order) => order.map((link) => new URL(link, home)))
    .find((order) => order.some((link) => link.hash === anchor));
  const index = links.findIndex((link) => link.hash === anchor);
  for (const [direction, link] of [["prev", links[index - 1]], ["next", links[index + 1]]]) {
    const button = review.querySelector(`[rel=${direction}]`);
    if (link) button.href = link;
    else button.removeAttribute("href");
  }
}

const everyone = grid ? setUpGrid() : [];
const shownReview = () => document.getElementById(location.hash.slice(1).split("/")[0])?.closest(".review");

function arrive() {
  const [anchor] = location.hash.split("/");
  if (shownReview()) {
    linkNeighbours(shownReview());
  } else if (anchor.startsWith("#student-")) {
    // Since a regrade, this student's work is on another page.
    const moved = grid ? everyone.find((link) => link.hash === anchor)?.href : home + anchor;
    if (moved) location.replace(moved);
  } else if (anchor === "#students" && view.scroll) {
    scrollTo(0, view.scroll);
  }
}

// The style sheet unfolds everything on paper, but older browsers need this.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  const unfold = (open) => folded.forEach((details) => (details.open = open));
  unfold(true);
  addEventListener("afterprint", () => unfold(false), { once: true });
});
addEventListener("hashchange", arrive);
addEventListener("pageshow", arrive);
addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  const plainKey = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
  if (direction && plainKey && !event.target.closest(".comparison")) {
    shownReview()?.querySelector(`[rel=${direction}][href]`)?.click();
  }
});
