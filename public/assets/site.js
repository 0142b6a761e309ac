// Sorting and filtering for tables. Every page is complete without this file.
"use strict";
const collator = new Intl.Collator("en", { numeric: true });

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
  table.tBodies[0].append(...rows.map(([, row]) => row));
}

function addSorting(table) {
  for (const heading of table.tHead.rows[0].cells) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(table, heading));
    heading.append(button);
  }
}

function addFilter(table) {
  const rows = [...table.tBodies[0].rows];
  const input = Object.assign(document.createElement("input"), {
    type: "search", className: "filter", placeholder: "Filter rows",
  });
  const tally = document.createElement("output");
  input.setAttribute("aria-label", `Filter rows: ${table.parentNode.getAttribute("aria-label")}`);
  input.addEventListener("input", () => {
    const wanted = input.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
    tally.value = wanted ? `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows` : "";
  });
  table.parentNode.before(input, tally);
}

for (const table of document.querySelectorAll("table.data:not(.fixed)")) {
  const size = table.tBodies[0]?.rows.length ?? 0;
  if (size > 5) addSorting(table);
  if (size > 24) addFilter(table);
}
