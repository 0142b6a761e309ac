// Sorting and filtering for tables, and marking one statement's answers among the replies.
"use strict";
const collator = new Intl.Collator("en", { numeric: true });
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function sortKey(cell) {
  const text = cell.textContent.trim();
  if (!cell.classList.contains("n")) return text;
  const figure = parseFloat(text.replace("−", "-").replace(/[,<>$]/g, ""));
  // "<0.001" sorts just before 0.001.
  return figure + ({ "<": -1e-9, ">": 1e-9 }[text[0]] || 0);
}

function sortBy(table, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const rows = [...table.tBodies[0].rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
  rows.sort(([a], [b]) => {
    if (typeof a === "string" || typeof b === "string") return sign * collator.compare(a, b);
    // Unknown is never zero: it goes last either way.
    return isNaN(a) || isNaN(b) ? isNaN(a) - isNaN(b) : sign * (a - b);
  });
  for (const [, row] of rows) table.tBodies[0].append(row);
}

// A long table begins with its later rows hidden. Sorting and filtering take in all of them.
function enhance(table) {
  const rows = () => [...(table.tBodies[0]?.rows ?? [])];
  const size = rows().length;
  if (size <= 5) return;
  let limit = rows().filter((row) => !row.hidden).length;
  const input = make("input", { type: "search", className: "filter", placeholder: "Filter all rows" });
  const tally = make("output");
  const more = make("button", { type: "button", className: "show-all", textContent: "Show all" });
  const words = (row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();

  function show() {
    const wanted = input.value.trim().toLowerCase();
    let found = 0;
    for (const row of rows()) row.hidden = !words(row).includes(wanted) || ++found > limit;
    more.hidden = found <= limit;
    tally.value = [wanted && `${found} of ${size} rows`, found > limit && `showing the first ${limit}`]
      .filter(Boolean).join(", ");
  }

  for (const heading of table.tHead.rows[0].cells) {
    // Models are never ranked by lean.
    if (heading.classList.contains("unsorted")) continue;
    const button = make("button", { type: "button" });
    button.append(...heading.childNodes);
    button.addEventListener("click", () => { sortBy(table, heading); show(); });
    heading.append(button);
  }
  if (size <= 24 && limit === size) return;
  input.setAttribute("aria-label", `Filter rows: ${table.parentNode.getAttribute("aria-label")}`);
  input.addEventListener("input", show);
  more.addEventListener("click", () => { limit = size; show(); });
  table.parentNode.before(input, tally, more);
  const next = table.parentNode.nextElementSibling;
  if (limit < size && next?.matches(".first-rows")) next.remove();
  show();
}

function markChosen() {
  // The address is read, because :target may not be set yet while the page is loading.
  const first = document.getElementById(location.hash.slice(1))?.closest("mark");
  for (const mark of document.querySelectorAll("mark.chosen")) mark.classList.remove("chosen");
  const marks = first?.closest("section")?.querySelectorAll(`mark[data-i="${first.dataset.i}"]`);
  for (const mark of marks ?? []) mark.classList.add("chosen");
}

addEventListener("hashchange", markChosen);
addEventListener("DOMContentLoaded", async () => {
  await window.unpacked;
  document.querySelectorAll("table.data:not(.fixed)").forEach(enhance);
  markChosen();
});
