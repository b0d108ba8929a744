"use strict";

const siteMenu = document.querySelector("header select");
let shownSite;

// Only the chosen site's charts are drawn, so that a report of many sites opens as fast as one.
function showSite() {
  const place = document.getElementById(location.hash.slice(1));
  const article = place?.closest("article") ?? document.querySelector("article");
  if (article === shownSite) return;
  shownSite = article;
  for (const part of document.querySelectorAll("[data-site]")) {
    part.hidden = part.dataset.site !== article.id;
  }
  if (siteMenu) siteMenu.value = article.id;
  document.title = `${article.dataset.name} · pyscore`;
  drawCharts(article);
  place?.scrollIntoView();
}

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const cell = (row) => row.cells[header.cellIndex];
  const isNumber = "value" in cell(body.rows[0]).dataset;
  const isAscending = header.ariaSort ? header.ariaSort === "descending" : !isNumber;
  const compare = isNumber
    ? (a, b) => cell(a).dataset.value - cell(b).dataset.value
    : (a, b) => cell(a).textContent.trim().localeCompare(cell(b).textContent.trim());
  body.append(...[...body.rows].sort((a, b) => (isAscending ? compare(a, b) : compare(b, a))));
  for (const other of header.parentElement.cells) other.ariaSort = null;
  header.ariaSort = isAscending ? "ascending" : "descending";
}

for (const header of document.querySelectorAll("th:has(button)")) {
  header.addEventListener("click", () => sortBy(header));
}
// Setting `location.hash` would take the keyboard's focus from the menu.
siteMenu?.addEventListener("change", () => {
  history.pushState(null, "", `#${siteMenu.value}`);
  showSite();
});
addEventListener("hashchange", showSite);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawCharts(shownSite));
showSite();
