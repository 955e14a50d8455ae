
// Numbers, words and tables. All text enters the page as text nodes, never as markup.

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), {textContent: text, className}));
}

function numberText(value, digits = 3) {
  if (!Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (Number.isInteger(value) && size < 1e9) return value.toLocaleString("en-US");
  const rounded = Number(value.toPrecision(digits));
  if (size < 1e-3 || size >= 1e9) return rounded.toExponential().replace("+", "");
  return rounded.toLocaleString("en-US", {maximumSignificantDigits: digits});
}

const percentText = share => `${numberText(100 * share)}%`;

// The end stays, since names often differ only there.
function clipped(text, most) {
  const letters = [...text];
  const tail = Math.floor(most / 3);
  return letters.length > most ? [...letters.slice(0, most - 1 - tail), "…", ...letters.slice(-tail)].join("") : text;
}

const settingsText = pairs => pairs
  .map(([name, value]) => `${name}\u00a0=\u00a0${typeof value === "string" ? value : numberText(value, 6)}`)
  .join(", ");

function addPart(title, lead) {
  const main = document.querySelector("main");
  add(main, "h1", title);
  add(main, "p", lead);
  return add(main, "div", "", "cards");
}

function addCard(cards, title, note, className = "") {
  const card = add(cards, "section", "", className);
  add(card, "h2", title);
  add(card, "p", note);
  return card;
}

// A column is [title, row => text, class name].
function addTable(card, columns, rows) {
  const table = add(add(card, "div", "", "scroll"), "table");
  const head = add(table, "tr");
  for (const [title, , className] of columns) add(head, "th", title, className);
  for (const row of rows) {
    const line = add(table, "tr", "", row.reached ? "" : "missed");
    for (const [, cell, className] of columns) add(line, "td", cell(row), className);
  }
}

const figureColumn = (title, text) => [title, row => row.designed ? text(row) : "", "number"];
const sizeColumns = [
  figureColumn("Flash bytes", row => numberText(row.flash)),
  figureColumn("Table bits", row => numberText(row.bits)),
  figureColumn("Instructions", row => numberText(row.instructions)),
];
const remarksColumn = ["Parameters and remarks", row => [
  row.designed && settingsText(row.parameters),
  !row.reached && (row.reason || "misses the goal"),
].filter(Boolean).join("; ")];
