// Sorts and filters the findings. The page is complete without this.
"use strict";
const byId = (id) => document.getElementById(id);
const findings = [...document.querySelectorAll(".finding")];
const columns = [...document.querySelectorAll(".columns button")];
const headings = [...document.querySelectorAll(".family")];
const menus = ["compiler", "step", "kind", "status"];

// A family's heading is shown above a finding that is, and only in the first order.
function showHeadings() {
  const sorted = columns.some((column) => column.dataset.order);
  for (const heading of headings) {
    let next = heading.nextElementSibling;
    while (next?.matches(".finding[hidden]")) next = next.nextElementSibling;
    heading.hidden = sorted || !next?.matches(".finding");
  }
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  for (const finding of findings) {
    const data = finding.dataset;
    const text = (finding.firstElementChild.textContent + ` ${data.signature} ${data.family}`).toLowerCase();
    finding.hidden = !(words.every((word) => text.includes(word)) &&
                       menus.every((key) => ["", data[key]].includes(byId(key).value)));
  }
  const shown = findings.filter((finding) => !finding.hidden).length;
  byId("shown").textContent = `${shown} of ${findings.length}`;
  showHeadings();
}

function sort(column) {
  const key = column.dataset.key;
  const numeric = key === "hits" || key === "seen";
  const order = -Number(column.dataset.order ?? (key === "hits" ? 1 : -1));
  for (const other of columns) delete other.dataset.order;
  column.dataset.order = order;
  const compare = (a, b) => numeric ? a - b : a.localeCompare(b);
  findings.sort((a, b) => order * compare(a.dataset[key], b.dataset[key]));
  byId("list").append(...findings);
  showHeadings();
}

// A link to the page can name a finding's folder after the "#".
function openLinked() {
  const linked = findings.find((finding) => "#" + finding.id === location.hash);
  if (linked) linked.open = true;
}

if (findings.length > 0) {
  for (const key of menus)
    for (const value of [...new Set(findings.map((finding) => finding.dataset[key]))].sort())
      byId(key).add(new Option(value));
  for (const column of columns) column.addEventListener("click", () => sort(column));
  byId("filters").addEventListener("input", filter);
  byId("filters").addEventListener("change", filter);
  byId("filters").hidden = false;
  addEventListener("hashchange", openLinked);
  filter();
  openLinked();
}
