// What all charts share: colours, margins, the axis of positions, and redrawing.

const COLOURS = {
  loss: "#0072b2",
  gain: "#d55e00",
  depth: "#59616e",
  ink: "#1f2328",
  masked: "#e3e3e3",
  chosen: "#f0c800",
  other: "#cc79a7",
};
const MARGINS = { marginLeft: 46, marginRight: 14 };
const colourOf = (isGain) => (isGain ? COLOURS.gain : COLOURS.loss);

/** A plot with the page's margins and type. Colours are given as they are, not through a scale. */
function plot(width, options) {
  const style = { fontSize: "11px", fontFamily: "system-ui, Helvetica, Arial, sans-serif", overflow: "visible" };
  const identity = { color: { type: "identity" }, opacity: { type: "identity" } };
  return Plot.plot({ width, style, marginTop: 24, marginBottom: 38, ...MARGINS, ...identity, ...options });
}

/** A place for a chart, which `draw` makes for a width. It is drawn again on `redraw()`, or when the width changes. */
function chart(draw) {
  const holder = el("div", { className: "chart" });
  let width = 0;
  holder.redraw = () => {
    width = holder.clientWidth;
    if (width) holder.replaceChildren(draw(width));
  };
  // Drawing changes the height, which an observer may not do within its own call.
  new ResizeObserver(() => requestAnimationFrame(() => holder.clientWidth === width || holder.redraw())).observe(
    holder,
  );
  return holder;
}

/** One picture of several plots, each under the last. */
function stack(width, plots) {
  const picture = d3.create("svg").attr("width", width).attr("color", COLOURS.ink);
  let top = 0;
  for (const part of plots.filter(Boolean)) {
    picture
      .append("g")
      .attr("transform", `translate(0,${top})`)
      .append(() => part);
    top += Number(part.getAttribute("height"));
  }
  return picture.attr("height", top).attr("viewBox", [0, 0, width, top]).node();
}

/** The key to a chart, from meanings and their colours. */
function key(entries) {
  const item = ([meaning, colour]) => el("li", {}, el("i", { style: `background: ${colour}` }), meaning);
  return el(
    "ul",
    { className: "key" },
    Object.entries(entries)
      .filter(([, colour]) => colour)
      .map(item),
  );
}

const faded = (colour, opacity) => d3.color(colour).copy({ opacity }).formatRgb();

/** An axis of the positions in `span`, in a unit that suits it. `shift` is what the scale adds to a position. */
function positionAxis(span, width, shift = 0) {
  const count = Math.max(2, width / 130);
  const step = Math.max(1, d3.tickStep(span.start, span.end, count));
  const [size, unit] = unitFor(10 * step);
  const format = d3.format(`,.${d3.precisionFixed(step / size)}f`);
  const ticks = d3
    .ticks(span.start, span.end, count)
    .filter(Number.isInteger)
    .map((tick) => tick + shift);
  const label = `Position on ${contigName(span).replace(/^\d+$/, "contig $&")} (${unit})`;
  return Plot.axisX(ticks, {
    tickFormat: (x) => format((x - shift) / size),
    label,
    labelAnchor: "center",
    labelArrow: false,
  });
}

/** A scale over `span` that draws no axis of its own. */
const along = (span) => ({ domain: [span.start, span.end], clamp: true, axis: null });

/** The axis of positions alone, for the foot of a stack. */
function foot(span, width) {
  const marks = [Plot.frame({ anchor: "bottom" }), positionAxis(span, width)];
  return plot(width, { height: 44, marginTop: 5, x: along(span), marks });
}

/** Rectangles that are at least `least` pixels wide, as one path, which stays quick with very many. */
function boxes(items, edges, fill, least = 1.5) {
  return (_, { x, y }) => {
    const outline = (item) => {
      const [x1, x2, y1, y2] = edges(item);
      const wide = Math.max(least, x(x2) - x(x1));
      return `M${(x(x1) + x(x2) - wide) / 2},${y(y1)}h${wide}V${y(y2)}h${-wide}z`;
    };
    return d3.create("svg:path").attr("fill", fill).attr("d", items.map(outline).join("")).node();
  };
}

/** A chart's key, beside a button that saves the picture in `holder`. */
function keyAndSave(entries, holder, name) {
  const save = button("Save SVG", () => {
    const text = new XMLSerializer().serializeToString(holder.firstChild);
    const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
    el("a", { href, download: `${name}.svg`.replace(/[^\w.-]+/g, "_") }).click();
  });
  return bar(key(entries), Object.assign(save, { className: "wide" }));
}
