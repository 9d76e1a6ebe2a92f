// The contigs laid end to end, and the part of them that is in view.

/** Among many contigs, a name drops its `chr`. */
const shortName = (span, among) => (among > 8 ? contigName(span).replace(/^chr(?=.)/, "") : contigName(span));

class Genome {
  /** `onchange` is called when the view moves. */
  constructor(onchange) {
    let length = 0;
    // A position plus its piece's `shift` is its place along the whole.
    this.pieces = data.axis.pieces.map((piece) => {
      const from = length;
      length += piece.end - piece.start;
      return { ...piece, from, to: length, shift: from - piece.start };
    });
    this.byContig = d3.group(this.pieces, (piece) => piece.contig);
    Object.assign(this, { length, onchange, view: [0, length] });
    const name = (piece) => (this.byContig.get(piece.contig).length > 1 ? place(piece) : contigName(piece));
    this.menu = menu("Contig", ["All contigs", ...this.pieces.map(name)], () => {
      const piece = this.pieces[this.menu.selectedIndex - 1];
      this.show(piece ? [piece.from, piece.to] : [0, length]);
    });
    this.menu.hidden = this.pieces.length < 2;
    this.reset = button("Reset", () => this.show([0, length]));
    this.reset.disabled = true;
    const zoom = [button("+", () => this.zoom(1 / 3), "Zoom in"), button("−", () => this.zoom(3), "Zoom out")];
    this.controls = el("div", { className: "controls" }, this.menu, zoom, this.reset);
  }

  /** Gives each of `spans` its place along the whole, as `from` and `to`. */
  locate(spans) {
    for (const span of spans) {
      const { shift } = this.byContig.get(span.contig).findLast((piece) => piece.start <= span.start);
      Object.assign(span, { from: span.start + shift, to: span.end + shift });
    }
  }

  inView(spans) {
    return spans.filter((span) => span.to > this.view[0] && span.from < this.view[1]);
  }

  show([from, to]) {
    const width = Math.min(this.length, Math.max(1000, to - from));
    const start = Math.max(0, Math.min(this.length - width, (from + to - width) / 2));
    this.view = [start, start + width];
    const shown = this.inView(this.pieces);
    this.menu.selectedIndex = shown.length === 1 ? this.pieces.indexOf(shown[0]) + 1 : 0;
    this.reset.disabled = width === this.length;
    this.onchange();
  }

  /** Zooms around the chosen item, if it is in view. */
  zoom(factor) {
    const [focus] = this.inView(this.chosen ? [this.chosen] : []);
    const [middle, half] = [
      d3.mean(focus ? [focus.from, focus.to] : this.view),
      (factor * (this.view[1] - this.view[0])) / 2,
    ];
    this.show([middle - half, middle + half]);
  }

  /** Positions within one contig, or else the names that have room. */
  axis(width) {
    const [shown, [from, to]] = [this.inView(this.pieces), this.view];
    if (shown.length === 1) {
      const { contig, shift } = shown[0];
      return positionAxis({ contig, start: from - shift, end: to - shift }, width, shift);
    }
    const middle = (piece) => (Math.max(from, piece.from) + Math.min(to, piece.to)) / 2;
    const text = (piece) => shortName(piece, shown.length);
    const perLetter = (6.5 * (to - from)) / (width - MARGINS.marginLeft - MARGINS.marginRight);
    let free = -Infinity;
    const named = shown.filter((piece) => {
      const half = (perLetter * (1.15 * text(piece).length + 0.2)) / 2;
      return middle(piece) - half >= free && (free = middle(piece) + half) > -Infinity;
    });
    const label = `Position (${bases(to - from)} in view)`;
    return Plot.axisX(named, { x: middle, text, tickSize: 0, label, labelAnchor: "center", labelArrow: false });
  }

  /**
   * Plots `marks` along the view. A drag zooms, and a click calls `choose` with the nearest of `items`.
   * `height` gives an item's place on the y scale, if it has one.
   */
  plot(width, { y, marks, items, choose, height }) {
    const bands = this.inView(this.pieces.filter((_, index) => index % 2));
    const chosen = this.inView(this.chosen ? [this.chosen] : []);
    const whole = (span) => [span.from, span.to, ...y.domain];
    const behind = [
      boxes(bands, whole, "#f3f5f7", 0),
      boxes(chosen, whole, faded(COLOURS.chosen, 0.3), 7),
      Plot.gridY({ ticks: 4 }),
    ];
    const x = { domain: this.view, clamp: true, axis: null };
    const picture = plot(width, {
      height: 220,
      x,
      y,
      marks: [behind, marks, Plot.frame({ anchor: "bottom" }), this.axis(width)],
    });
    const [xs, ys] = [picture.scale("x"), picture.scale("y")];
    const click = (event) => {
      const [left, top] = d3.pointer(event, picture);
      const across = (item) => Math.max(0, xs.apply(item.from) - left, left - xs.apply(item.to));
      const nearest = d3.least(items, (item) =>
        Math.hypot(across(item), height ? (ys.apply(height(item)) - top) / 2 : 0),
      );
      if (nearest && across(nearest) < 20) choose(nearest);
    };
    // A finger must still be able to scroll the page.
    const brush = d3
      .brushX()
      .touchable(false)
      .extent([
        [xs.range[0], ys.range[1]],
        [xs.range[1], ys.range[0]],
      ]);
    brush.on("end", ({ selection, sourceEvent }) => {
      if (selection && selection[1] - selection[0] > 4) this.show(selection.map(xs.invert));
      else click(sourceEvent);
    });
    d3.select(picture).append("g").call(brush);
    return picture;
  }

  /** How to use the chart, and what it leaves out. */
  hint(item) {
    const omitted = data.axis.omitted
      ? ` ${counted(data.axis.omitted, "short contig")} without a ${item} are not shown.`
      : "";
    const how = matchMedia("(pointer: coarse)").matches ? "Tap" : "Drag to zoom. Click";
    return note(`${how} a ${item} to inspect it.${omitted}`);
  }
}
