// A page's own matrices, from its cells, in the markup of common/matrix.html.j2.

const SHORT = new Intl.NumberFormat("en-US", { notation: "compact", minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const shortCount = (count) =>
  count < 1 ? "<1" : count < 9999.5 ? NUMBERS.format(Math.round(count)) : SHORT.format(count).replace("K", "k").replace("B", "G");

/** As `format_value` rounds: never to a false 0 or 1, and an exact tie to the even digit. */
function rateText(rate, factor, digits) {
  const rounded = Number(rate.toFixed(9));
  const value = factor * (rounded < 1 ? Math.min(Math.max(rounded, 0.001), 0.999) : 1);
  const isTie = (value * 2 ** (digits + 1)) % 2 === 1;
  return (isTie ? (2 * Math.round((value * 10 ** digits) / 2)) / 10 ** digits : value).toFixed(digits);
}

const shareText = (rate) => `${rateText(rate, 100, 1)}%`;

/** Each gives a cell's text and the rate that shades it, from its value and the sums of its row and column. */
const asCount = (value, inRow, inColumn, row) => [shortCount(value), value / (row ? inRow : inColumn)];
const asRate = (rate, text = shareText) => [text(rate), rate];
const MATRICES = {
  Confusion: ["pixels", asCount],
  Recall: ["pixels", (value, inRow) => asRate(value / inRow)],
  Precision: ["pixels", (value, _, inColumn) => asRate(value / inColumn)],
  F1: ["pixels", (value, inRow, inColumn) => asRate((2 * value) / (inRow + inColumn), (f1) => rateText(f1, 1, 3))],
  Boxes: ["boxes", asCount],
};

function pageMatrix(name, record, { classes, steps, ignoresClass }) {
  const [source, shown] = MATRICES[name];
  const cells = record[source];
  const values = new Map(cells.value.map((value, at) => [`${cells.row[at]} ${cells.column[at]}`, value]));
  const [inRow, inColumn] = [cells.row, cells.column].map((side) => {
    const sums = [];
    side.forEach((label, at) => (sums[label] = (sums[label] ?? 0) + cells.value[at]));
    return sums;
  });
  const [rows, columns] = [inRow, inColumn].map((sums) => Object.keys(sums).map(Number));
  const heading = (scope) => (label) => element("th", { scope }, element("bdi", {}, label ? classes[label - 1] : "Background"));
  const cell = (row) => (column) => {
    const [value, diagonal] = [values.get(`${row} ${column}`), row === column ? " diagonal" : ""];
    if (!value) return element("td", { class: diagonal });
    const [text, rate] = shown(value, inRow[row], inColumn[column], row);
    const tone = diagonal ? "r" : ignoresClass && row && column ? "n" : "w";
    return element("td", { class: tone + steps[tone].filter((start) => rate >= start).length + diagonal }, text);
  };
  const axes = element("th", { scope: "col", class: "axes" }, element("span", {}, "Predicted →"), element("span", {}, "Truth ↓"));
  return element(
    "table",
    { class: "matrix upright" },
    element("thead", {}, element("tr", {}, axes, ...columns.map(heading("col")))),
    element("tbody", {}, ...rows.map((row) => element("tr", {}, heading("row")(row), ...columns.map(cell(row))))),
  );
}
