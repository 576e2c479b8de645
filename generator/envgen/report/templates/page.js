"use strict";
const { axes, start, entries, marks } = JSON.parse(document.getElementById("data").textContent);
const [grid, rows, columns] = ["grid", "rows", "columns"].map((id) => document.getElementById(id));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// With no axis to show, rows are environments and there is one column.
function headings(select, otherwise) {
  const axis = axes[select.value];
  if (!axis) return { name: "", values: [...new Set(entries.map(otherwise))], of: otherwise };
  return { name: axis[0], values: axis[1], of: (entry) => entry.values[select.value] };
}

function draw() {
  const down = headings(rows, (entry) => entry.name);
  const across = headings(columns, () => "");
  const cells = down.values.map(() => across.values.map(() => []));
  entries.forEach((entry, place) => {
    cells[down.values.indexOf(down.of(entry))][across.values.indexOf(across.of(entry))].push(place);
  });
  const roomy = across.values.length <= 8 && cells.flat().every((cell) => cell.length <= 1);
  const link = (place) => {
    const { name, status, brief } = entries[place];
    const title = `${name}: ${brief}`;
    const properties = { href: `#e${place}`, className: status, tabIndex: -1, title, ariaLabel: title };
    return element("a", properties, roomy ? `${marks[status]} ${brief}` : marks[status]);
  };
  const top = across.values.map((value) =>
    element("th", { scope: "col" }, element("span", { className: "dim" }, across.name), ` ${value}`));
  const body = down.values.map((value, row) =>
    element("tr", {}, element("th", { scope: "row" }, value),
      ...cells[row].map((cell) => element("td", {}, element("div", {}, ...cell.map(link))))));
  grid.className = roomy ? "roomy" : "";
  grid.replaceChildren(
    element("thead", {}, element("tr", {}, element("th", { className: "dim" }, down.name), ...top)),
    element("tbody", {}, ...body));
  grid.querySelector("a")?.setAttribute("tabindex", 0);
}

[[rows, "environment"], [columns, "none"]].forEach(([select, otherwise], rank) => {
  select.append(...axes.map(([name], n) => new Option(name, n)), new Option(otherwise, -1));
  select.value = start[rank] ?? -1;
  let previous = select.value;
  select.addEventListener("focus", () => (previous = select.value));
  select.addEventListener("change", () => {
    const other = select === rows ? columns : rows;
    if (other.value === select.value && select.value >= 0) other.value = previous;
    previous = select.value;
    draw();
  });
});
draw();

// The grid is one tab stop, and the arrows move within it.
function neighbour(link, key) {
  const links = [...grid.querySelectorAll("a")];
  const place = links.indexOf(link);
  const step = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (!step) {
    return links[{ ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: links.length - 1 }[key]];
  }
  const cell = link.closest("td");
  for (let row = cell.parentNode.rowIndex + step; grid.rows[row]; row += step) {
    const found = grid.rows[row].cells[cell.cellIndex].querySelectorAll("a");
    if (found.length) return found[[...link.parentNode.children].indexOf(link)] ?? found[0];
  }
}
grid.addEventListener("keydown", (event) => {
  const next = !event.altKey && !event.metaKey && neighbour(event.target, event.key);
  if (!next) return;
  event.preventDefault();
  next.focus();
});
grid.addEventListener("focusin", (event) => {
  if (!event.target.matches("a")) return;
  grid.querySelector("[tabindex='0']").tabIndex = -1;
  event.target.tabIndex = 0;
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape") grid.querySelector("[tabindex='0']")?.focus();
});

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target?.matches("details")) return false;
  for (let each = target; each; each = each.parentNode.closest("details")) each.open = true;
  target.scrollIntoView();
  target.firstElementChild.focus();
  history.replaceState(null, "", hash);
  return true;
}
reveal(location.hash);
addEventListener("click", ({ target }) => {
  if (!target.matches(".reproduce button")) return;
  getSelection().selectAllChildren(target.previousElementSibling);
  navigator.clipboard?.writeText(getSelection().toString()).then(() => (target.textContent = "Copied"));
});
addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link && reveal(link.hash)) event.preventDefault();
});
addEventListener("toggle", ({ target }) => {
  const log = target.matches(".log[open]") && target.querySelector("pre");
  if (log) log.scrollTop = log.querySelector("mark").offsetTop - log.clientHeight / 2;
}, true);

const root = document.documentElement.classList;
const dark = matchMedia("(prefers-color-scheme: dark)");
(dark.onchange = () => root.toggle("dark", dark.matches))();
document.getElementById("theme").addEventListener("click", () => root.toggle("dark"));
