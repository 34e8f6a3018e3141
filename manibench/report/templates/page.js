"use strict";
// Panes are hidden only once this runs, so that the page is complete without scripts.
document.documentElement.classList.add("live");

function showPane(button) {
  const tabs = button.parentElement;
  const panes = tabs.parentElement.querySelectorAll(":scope > .pane");
  [...tabs.children].forEach((tab, index) => {
    tab.setAttribute("aria-pressed", tab === button);
    panes[index].classList.toggle("off", tab !== button);
  });
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const cell = (row) => row.cells[heading.cellIndex];
  const text = (row) => cell(row).textContent.trim();
  // Whichever the direction, numbers come before words, and blanks come last.
  const tier = (row) => ("v" in cell(row).dataset ? 0 : text(row) ? 1 : 2);
  const compare = (a, b) =>
    tier(a) === 0
      ? cell(a).dataset.v - cell(b).dataset.v
      : text(a).localeCompare(text(b), undefined, { numeric: true });
  body.append(...[...body.rows].sort((a, b) => tier(a) - tier(b) || sign * compare(a, b)));
}

// Commas separate alternatives, as in "atlas, lle".
function filterRows(input) {
  const scope = input.closest("[data-filter]");
  const terms = input.value.toLowerCase().split(",").map((term) => term.trim()).filter(Boolean);
  for (const row of scope.querySelectorAll("tbody tr")) {
    const text = (scope.dataset.filter === "first" ? row.cells[0] : row).textContent.toLowerCase();
    row.hidden = terms.length > 0 && !terms.some((term) => text.includes(term));
  }
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.closest(".tabs")) showPane(button);
  else if (button?.closest("th")) sortBy(button.closest("th"));
});
document.addEventListener("input", ({ target }) => filterRows(target));
