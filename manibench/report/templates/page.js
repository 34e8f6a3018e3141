"use strict";
// Panes are hidden only once this runs, so that the page is complete without scripts.
document.documentElement.classList.add("live");

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const boxes = all("#methods [type=checkbox]");
const search = document.querySelector("#methods [type=search]");

// The address holds the view: the chosen methods, and the tab that is open for each label.
function show() {
  const view = new URLSearchParams(location.search);
  for (const group of all(".tabbed")) {
    const tabs = all(":scope > .tabs > button", group);
    const open = Math.max(0, tabs.findIndex((tab) => tab.textContent === view.get(group.dataset.label)));
    all(":scope > .pane", group).forEach((pane, index) => {
      pane.classList.toggle("off", index !== open);
      tabs[index].setAttribute("aria-pressed", index === open);
    });
  }
  const chosen = view.getAll("method");
  for (const box of boxes) box.checked = !chosen.length || chosen.includes(box.value);
  const hidden = boxes.flatMap((box, index) => (box.checked ? [] : [`table .m${index}`]));
  document.getElementById("hidden-methods").textContent = hidden.length ? `${hidden} { display: none }` : "";
  document.body.classList.toggle("chosen", hidden.length > 0);
  if (search) passOn(hidden.length ? boxes.filter((box) => box.checked) : []);
}

// What this page cannot do for the chosen methods, the explorer and a command can.
function passOn(chosen) {
  for (const link of all('a[href^="explorer.html"]')) {
    const asked = new URLSearchParams(link.hash.slice(1));
    asked.delete("method");
    for (const box of chosen) asked.append("method", box.value);
    link.href = `explorer.html#${asked}`;
  }
  const code = document.querySelector("#methods code");
  const names = chosen.map((box) => box.dataset.variant).join(",");
  code.textContent = `${code.dataset.command} '${names.replaceAll("'", "'\\''")}'`;
  code.parentElement.hidden = !chosen.length;
}

function go(name, values) {
  const address = new URL(location);
  address.searchParams.delete(name);
  for (const value of values) address.searchParams.append(name, value);
  if (address.href !== location.href) history.pushState(null, "", address);
  show();
}

// A comma in brackets, as in "lle (n_neighbors=8, reg=0.1)", is part of a name. As in a command, a
// method's name chooses all of its variants.
function chooseTyped() {
  const typed = search.value.split(/,(?![^(]*\))/).map((name) => name.trim()).filter(Boolean);
  const named = (name) => boxes.map((box) => box.value).filter((value) => value === name || value.startsWith(`${name} (`));
  const unknown = typed.filter((name) => !named(name).length);
  document.querySelector("#methods [role=status]").textContent = unknown.length ? `No method is called ${unknown.join(", ")}.` : "";
  go("method", typed.flatMap(named));
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const text = (row) => row.cells[heading.cellIndex].firstChild?.textContent.trim() ?? "";
  const number = (row) => (heading.classList.contains("text") ? NaN : parseFloat(text(row).replace("< ", "")));
  // Whichever the direction, numbers come before words, and blanks come last.
  const tier = (row) => (!isNaN(number(row)) ? 0 : text(row) ? 1 : 2);
  const compare = (a, b) => (tier(a) ? text(a).localeCompare(text(b), undefined, { numeric: true }) : number(a) - number(b));
  body.append(...[...body.rows].sort((a, b) => tier(a) - tier(b) || sign * compare(a, b)));
}

function openSection() {
  const section = document.getElementById(location.hash.slice(1));
  if (section?.tagName === "DETAILS") section.open = true;
  section?.scrollIntoView();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.id === "all-methods") {
    search.value = "";
    chooseTyped();
  } else if (button?.closest(".tabs")) {
    // Tabs higher up switch too, and must not move this one from under the pointer.
    const top = button.getBoundingClientRect().top;
    go(button.closest(".tabbed").dataset.label, [button.textContent]);
    scrollBy(0, button.getBoundingClientRect().top - top);
  } else if (button?.closest("th")) sortBy(button.closest("th"));
});
document.addEventListener("change", ({ target }) => {
  if (target === search) return chooseTyped();
  const chosen = boxes.filter((box) => box.checked).map((box) => box.value);
  search.value = "";
  // A name that no method has keeps an empty choice from meaning all.
  go("method", chosen.length === boxes.length ? [] : chosen.length ? chosen : [""]);
});
addEventListener("popstate", show);
addEventListener("hashchange", openSection);
show();
openSection();
