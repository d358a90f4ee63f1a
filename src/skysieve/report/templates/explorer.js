"use strict";
// Every text is already in the page, escaped. This only moves elements about.
const cards = document.querySelectorAll(".explorer template");

function show(index) {
  const panel = document.getElementById("explanation");
  panel.replaceChildren(cards[index].content.cloneNode(true));
  for (const row of document.querySelectorAll("tr[data-card]")) {
    row.classList.toggle("chosen", row.dataset.card === index);
  }
  const point = document.querySelector(`.points [data-card="${index}"]`);
  if (point) {
    const box = point.getBBox();
    const place = { cx: box.x + box.width / 2, cy: box.y + box.height / 2, r: 12 };
    for (const name in place) document.querySelector(".ring").setAttribute(name, place[name]);
  }
}

function choose(event) {
  const source = event.target.closest("[data-card]");
  if (source && (event.type === "click" || event.key === "Enter")) show(source.dataset.card);
}

// Runs of digits compare as numbers of any length, so that ids never pass through a float.
const byText = new Intl.Collator("en", { numeric: true }).compare;

function sort(header, rows) {
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  const text = (row) => row.cells[header.cellIndex].textContent;
  const blank = (row) => Number.isNaN(Number(text(row)));
  const order = header.classList.contains("number")
    ? (a, b) => blank(a) - blank(b) || sign * (text(a) - text(b)) || 0
    : (a, b) => sign * byText(text(a), text(b));
  rows[0].parentNode.append(...rows.slice().sort(order));
}

function filter(query, rows, output) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  for (const row of rows) {
    const text = Array.from(row.cells, (cell) => cell.textContent.toLowerCase()).join(" ");
    row.hidden = !words.every((word) => text.includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  output.value = words.length ? `${shown} of ${rows.length}` : "";
}

for (const listing of document.querySelectorAll(".listing:has(table)")) {
  const rows = Array.from(listing.querySelector("tbody").rows);
  const [input, output] = ["input", "output"].map((name) => listing.querySelector(name));
  input.addEventListener("input", () => filter(input.value, rows, output));
  for (const header of listing.querySelectorAll("th")) {
    header.addEventListener("click", () => sort(header, rows));
  }
}
if (cards.length) {
  for (const type of ["click", "keydown"]) document.addEventListener(type, choose);
  show("0");
}
