// A table to sort, filter and page through, in which one row can be chosen.

const holds = (words, query) => words.some((word) => word.toLowerCase().includes(query));

/** A test of the rows for a search: a region, a contig's whole name, or a part of a name. */
function placeTest(query) {
  const contigs = new Map(Object.entries(data.axis.names).map(([index, name]) => [name.toLowerCase(), Number(index)]));
  if (contigs.has(query)) return (row) => row.contig === contigs.get(query);
  const [, name, first, last = first] = query.match(/^(.*):([\d,]+)(?:[-–]([\d,]+))?$/) ?? [];
  if (contigs.has(name)) {
    const [start, end] = [first, last].map((digits) => Number(digits.replaceAll(",", "")));
    return (row) => overlaps(row, { contig: contigs.get(name), start: start - 1, end });
  }
  return (row) => holds([contigName(row), row.id ?? "", ...row.genes], query);
}

const placeSearch = { hint: data.genes ? "Contig, region or gene" : "Contig or region", test: placeTest };
const placeColumn = { title: "Position", value: (row) => row.from, text: place, ascending: true };
const lengthColumn = {
  title: "Length",
  value: (row) => row.end - row.start,
  text: (row) => bases(row.end - row.start),
  kind: "number",
};

class Table {
  /**
   * A column has a `title` and a `value` to sort by, and may have `text`, a `kind` and a `style` (both CSS classes),
   * `ascending`, and `isIdle`, which hides it. Each of `filters` is a label and its choices, each a text and a test.
   */
  constructor({ rows, noun, columns, search, filters = {}, pageRows = 14, onchoose, onfilter }) {
    Object.assign(this, {
      rows,
      noun,
      search,
      pageRows,
      onchoose,
      onfilter,
      columns: columns.filter(Boolean),
      page: 0,
    });
    this.order = { column: this.columns[0], sign: 1 };
    const refilter = () => this.refilter();
    this.box = el("input", { type: "search", placeholder: search.hint, ariaLabel: search.hint, oninput: refilter });
    this.filters = Object.entries(filters).map(([label, choices]) => ({
      menu: menu(label, Object.keys(choices), refilter),
      tests: Object.values(choices),
    }));
    const heading = (column) =>
      el(
        "th",
        { className: column.kind ?? "" },
        button(column.title, () => this.sortBy(column), "Sort"),
      );
    this.headings = this.columns.map(heading);
    this.body = el("tbody", { onkeydown: (event) => this.press(event) });
    this.status = el("p", { className: "note", role: "status" });
    this.turners = [button("‹", () => this.turn(-1), "Previous page"), button("›", () => this.turn(1), "Next page")];
    this.parts = [
      bar(
        this.box,
        this.filters.map((filter) => filter.menu),
      ),
      el("div", { className: "scroll" }, el("table", {}, el("thead", {}, el("tr", {}, this.headings)), this.body)),
      bar(this.status, this.turners),
    ];
    this.select();
  }

  /** Works out which rows are shown, and in what order. */
  select() {
    const tests = [
      this.search.test(this.box.value.trim().toLowerCase()),
      ...this.filters.map((f) => f.tests[f.menu.selectedIndex]),
    ];
    const { column, sign } = this.order;
    const kept = this.rows.filter((row) => tests.every((test) => test(row)));
    this.shown = kept.sort((a, b) => sign * d3.ascending(column.value(a), column.value(b)));
    this.columns.forEach((column, index) => (this.headings[index].hidden = column.isIdle?.(this.shown)));
    this.page = 0;
    this.draw();
  }

  refilter() {
    this.select();
    if (this.onchoose && !this.shown.includes(this.chosen)) this.choose(this.shown[0]);
    this.onfilter?.();
  }

  sortBy(column) {
    const first = column.ascending ? 1 : -1;
    this.order = { column, sign: column === this.order.column ? -this.order.sign : first };
    this.select();
  }

  turn(pages) {
    this.page += pages;
    this.draw();
  }

  /** Chooses a row, or none, and turns to its page. `isAsked` is true when the reader pointed at it. */
  choose(row, isAsked = false) {
    this.chosen = row;
    this.page = Math.floor(Math.max(0, this.shown.indexOf(row)) / this.pageRows);
    this.draw();
    this.onchoose(row, isAsked);
  }

  /** Chooses the row that is `by` places on. */
  step(by) {
    const row = this.shown[this.shown.indexOf(this.chosen) + by];
    if (row) this.choose(row);
  }

  press(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by) this.step(by);
    else if (event.key === "Enter") event.target.click();
    else return;
    event.preventDefault();
  }

  line(row) {
    const cell = ({ value, text = value, kind = "", style }) =>
      el("td", { className: `${kind} ${style?.(row) ?? ""}`, title: String(text(row)) }, String(text(row)));
    const choice = { tabIndex: 0, ariaCurrent: String(row === this.chosen), onclick: () => this.choose(row, true) };
    return el(
      "tr",
      this.onchoose ? choice : {},
      this.columns.filter((_, index) => !this.headings[index].hidden).map(cell),
    );
  }

  draw() {
    const [first, count, hadFocus] = [
      this.page * this.pageRows,
      this.shown.length,
      this.body.contains(document.activeElement),
    ];
    const last = Math.min(count, first + this.pageRows);
    this.body.replaceChildren(...this.shown.slice(first, last).map((row) => this.line(row)));
    if (hadFocus) this.body.querySelector("[aria-current=true]")?.focus({ preventScroll: true });
    const direction = this.order.sign > 0 ? "ascending" : "descending";
    this.columns.forEach(
      (column, index) => (this.headings[index].ariaSort = column === this.order.column ? direction : null),
    );
    const hidden = count < this.rows.length ? `; the filters hide ${grouped(this.rows.length - count)}` : "";
    const range = count ? `${grouped(first + 1)}–${grouped(last)} of ${counted(count, this.noun)}` : `No ${this.noun}s`;
    this.status.textContent = range + hidden;
    [this.turners[0].disabled, this.turners[1].disabled] = [first === 0, last === count];
  }
}

/** Fills the card beside a table with the `title` and `parts` of the chosen row. */
function showDetail(detail, table, { title, parts, isAsked }) {
  const step = (text, by, tip) => {
    const disabled = !table.shown[table.shown.indexOf(table.chosen) + by];
    return Object.assign(
      button(text, () => table.step(by), `${tip} ${table.noun}`),
      { disabled },
    );
  };
  const focused = detail.contains(document.activeElement) && document.activeElement.title;
  const buttons = [step("‹", -1, "Previous"), step("›", 1, "Next")];
  detail.replaceChildren(bar(el("h2", {}, title), buttons), ...parts.filter(Boolean));
  parts.forEach((part) => part?.redraw?.());
  buttons.find((button) => button.title === focused)?.focus({ preventScroll: true });
  if (isAsked) detail.scrollIntoView({ block: "nearest" });
}
