// The page's data, and the parts that both kinds of report have.

const data = JSON.parse(document.getElementById("data").textContent);

/** Makes an element. Strings among its children become text, never markup. */
function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

const note = (text) => el("p", { className: "note" }, text);
const bar = (...children) => el("div", { className: "bar" }, ...children);
const button = (text, onclick, title = "") => el("button", { type: "button", onclick, title }, text);
const card = (id, title, ...children) => el("section", { id }, title && el("h2", {}, title), ...children);
const pair = (...cards) => el("div", { className: "pair" }, ...cards);

/** A menu of texts. Its `selectedIndex` tells which is chosen. */
function menu(label, texts, onchange) {
  return el(
    "select",
    { ariaLabel: label, onchange },
    texts.map((text) => el("option", {}, text)),
  );
}

/** Terms and their values. Those without a value are left out. */
function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => value);
  return el(
    "dl",
    { className: "facts" },
    known.flatMap(([term, value]) => [el("dt", {}, term), el("dd", {}, value)]),
  );
}

const grouped = d3.format(",");
const counted = (count, one, many = `${one}s`) => `${grouped(count)} ${count === 1 ? one : many}`;
const contigName = (span) => data.axis.names[span.contig];
/** Positions are shown 1-based and inclusive, as a genome browser takes them. */
const place = (span) => `${contigName(span)}:${grouped(span.start + 1)}-${grouped(span.end)}`;
const overlaps = (a, b) => a.contig === b.contig && a.start < b.end && b.start < a.end;
const unitFor = (bp) => (bp >= 1e6 ? [1e6, "Mb"] : bp >= 1e3 ? [1e3, "kb"] : [1, "bp"]);

function bases(bp) {
  const [size, unit] = bp >= 1e9 ? [1e9, "Gb"] : unitFor(bp);
  return `${d3.format(".3~r")(bp / size)} ${unit}`;
}

function verdictCard({ grade, checks }) {
  const signs = { good: "✓", caution: "!", poor: "✕", unknown: "–" };
  const badge = (grade) => el("span", { className: `badge ${grade}`, role: "img", ariaLabel: grade }, signs[grade]);
  const worst = checks
    .filter((check) => check.grade === grade)
    .map((check) => check.name.replace(/^.[a-z]/, (s) => s.toLowerCase()));
  const list = new Intl.ListFormat("en-GB").format(worst);
  const headline = {
    good: "Quality is good",
    caution: `Usable with care: see ${list}`,
    poor: `Quality is poor, so confirm any call by other means: see ${list}`,
  }[grade];
  const item = ({ name, grade, value, meaning }) =>
    el("li", { className: grade }, badge(grade), name, el("b", {}, value), note(meaning));
  return card("verdict", [badge(grade), headline], el("ul", { className: "checks" }, checks.map(item)));
}

function showPage(title, summary, settings, ...cards) {
  document.title = `${title} · cnveyor`;
  const credit = "Charts are drawn by Observable Plot and D3 (ISC licence).";
  document.body.append(
    el("header", {}, el("h1", {}, title), el("p", {}, summary)),
    el("main", {}, verdictCard(data.verdict), ...cards),
    el(
      "footer",
      {},
      `cnveyor ${document.body.dataset.version}, ${settings}. Positions are 1-based and inclusive. ${credit}`,
    ),
  );
}
