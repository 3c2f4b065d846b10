"use strict";
// A click on a heading sorts a table of the class "sortable".

// Text and numbers in turn, so that lr=1e-3, lr=0.005 and lr=0.01 sort by value. A dash in a name is no sign.
function nameParts(name) {
  const parts = name.split(/((?:(?<=^|[=\s])[-−])?\d+(?:\.\d+)?(?:e[-+]?\d+)?)/);
  return parts.map((part, index) => (index % 2 ? Number(part.replace("−", "-")) : part));
}

function compareNames(first, second) {
  const a = nameParts(first), b = nameParts(second);
  for (let index = 0; index < Math.min(a.length, b.length); index++) {
    const order = index % 2 ? a[index] - b[index] : a[index].localeCompare(b[index], "en");
    if (order) return order;
  }
  return a.length - b.length;
}

// The first click puts the best first, the second the worst. Cells without a value stay last.
function sortBy(heading) {
  const table = heading.closest("table"), column = heading.cellIndex, order = heading.getAttribute("aria-sort");
  const groups = [...table.tBodies].map((body) => [body, [...body.querySelectorAll("tr:not(.section)")]]);
  const numeric = groups.some(([, rows]) => rows.some((row) => "v" in row.cells[column].dataset));
  const ascending = order ? order === "descending" : !numeric || heading.textContent.endsWith("↓");
  const key = (row) => (numeric ? row.cells[column].dataset.v : row.cells[column].textContent);
  const compare = numeric ? (a, b) => a - b : compareNames;
  for (const [body, rows] of groups) {
    rows.sort((first, second) => {
      const a = key(first), b = key(second);
      return a == null || b == null ? (a == null) - (b == null) : compare(a, b) * (ascending ? 1 : -1);
    });
    body.append(...rows);
  }
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

document.addEventListener("click", (event) => {
  const heading = event.target.closest(".sortable thead th");
  if (heading) sortBy(heading);
});
