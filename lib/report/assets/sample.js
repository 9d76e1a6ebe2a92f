// The report of one sample, or of a case against its control.

const calls = data.calls.map((call) => ({ ...call, genes: geneNames(call) }));
const passing = calls.filter(passes);
const genome = new Genome(() => overview.redraw());
genome.locate(calls);

/** The overview's points in view, averaged in groups so that there are about `most`; and a group's width. */
function thinned(most) {
  const [from, to] = genome.view;
  const step = data.overview[0].step;
  const size = Math.max(1, Math.round((to - from) / step / most));
  const points = genome.inView(genome.pieces).flatMap((piece) => {
    const series = data.overview[genome.pieces.indexOf(piece)];
    const groups = d3
      .range(0, series.centicopies.length, size)
      .map((first) => series.centicopies.slice(first, first + size));
    // A group that is mostly masked would stand out by its noise alone.
    const centicopies = groups.map((group) => (4 * d3.count(group) >= group.length ? d3.mean(group) : null));
    return pointsOf({ ...series, step: step * size, centicopies }, piece.shift);
  });
  return [points.filter(({ x }) => x >= from && x <= to), step * size];
}

const overviewKey = el("div");
const overview = chart((width) => {
  const [[points, binBp], shown] = [thinned(2 * width), genome.inView(table.shown)];
  const expected = data.overview.flatMap(({ expected }, index) => {
    const { shift } = genome.pieces[index];
    return expected.map(([start, end, copies]) => [start + shift, end + shift, copies]);
  });
  const usual = d3.max(expected, (stretch) => stretch[2]) ?? 2;
  // A few short amplifications must not flatten all the rest.
  const wide = shown.filter((call) => call.to - call.from > binBp);
  const top = Math.ceil(Math.min(6 * usual, Math.max(2.5 * usual, (d3.max(wide, (call) => call.copies) ?? 0) + 0.2)));
  const half = top / 90;
  const mark = (gain, pass) =>
    boxes(
      shown.filter((call) => isGain(call) === gain && passes(call) === pass && call.copies <= top),
      (call) => [call.from, call.to, call.copies + half, call.copies - half],
      faded(colourOf(gain), pass ? 1 : 0.4),
      shown.length > width ? 1.5 : 4,
    );
  const above = shown.filter((call) => call.copies > top);
  const marks = [
    points.length > width ? depthMarks(points, top, 1.1, 0.4) : depthMarks(points, top, 1.6, 0.65),
    expectedMark(expected.filter(([start, end]) => end > genome.view[0] && start < genome.view[1])),
    [false, true].map((pass) => [mark(false, pass), mark(true, pass)]),
    Plot.dot(above, {
      x: (call) => (call.from + call.to) / 2,
      y: () => top,
      symbol: "triangle",
      r: 2.5,
      fill: COLOURS.gain,
      className: "above",
    }),
  ];
  const filtered = !shown.every(passes) && faded(COLOURS.loss, 0.4);
  overviewKey.replaceChildren(
    key({
      [`Corrected depth in ${bases(binBp)} bins`]: COLOURS.depth,
      Loss: COLOURS.loss,
      [above.length ? "Gain (▲ is above the scale)" : "Gain"]: COLOURS.gain,
      "Filtered (pale)": filtered,
    }),
  );
  const choose = (call) => table.choose(call, true);
  return genome.plot(width, { y: copiesScale(top), marks, items: shown, choose, height: (call) => call.copies });
});

const detail = card("detail");
const longerThan = (bp) => [`${bases(bp)} or more`, (call) => call.end - call.start >= bp];
const table = new Table({
  rows: calls,
  noun: "call",
  search: placeSearch,
  columns: [
    { ...placeColumn, style: (call) => (passes(call) ? "" : "filtered") },
    lengthColumn,
    { title: "Type", value: kindOf, style: (call) => kindOf(call).toLowerCase(), ascending: true },
    { title: "Copies", value: (call) => Number(copiesOf(call)), text: copiesOf, kind: "number" },
    {
      title: "Prob.",
      value: (call) => call.probability,
      text: (call) => chance(call.probability),
      kind: "number wide",
    },
    data.has_junctions && {
      title: "Junction",
      value: (call) => d3.sum(call.reads),
      text: (call) => counted(d3.sum(call.reads), "read"),
      kind: "number wide",
    },
    genesColumn,
    {
      title: "Filter",
      value: (call) => FILTERS[call.filter][0],
      kind: "wide",
      ascending: true,
      isIdle: (shown) => shown.every(passes),
    },
  ],
  filters: {
    Type: { "Any type": () => true, Losses: (call) => !isGain(call), Gains: isGain },
    Length: { "Any length": () => true, ...Object.fromEntries([1e3, 1e4, 1e5, 1e6].map(longerThan)) },
    Filter: { Passing: passes, Filtered: (call) => !passes(call), "All calls": () => true },
  },
  onchoose: (call, isAsked) => {
    genome.chosen = call;
    overview.redraw();
    if (call) showDetail(detail, table, { ...callDetail(call, calls), isAsked });
    else
      detail.replaceChildren(
        note(calls.length ? "No call matches the filters." : "No change in copy number was found."),
      );
  },
  onfilter: () => overview.redraw(),
});

function gcCard() {
  if (!data.gc.length) return null;
  const top = Math.max(
    1.5,
    d3.max(data.gc, (point) => Math.max(point.before, point.after)),
  );
  const tallest = d3.max(data.gc, (point) => point.share);
  const curve = (y, style) => Plot.line(data.gc, { x: "gc_percent", y, strokeWidth: 2, ...style });
  const picture = chart((width) =>
    plot(width, {
      height: 220,
      x: { label: "GC content (%)", labelAnchor: "center", labelArrow: false },
      y: { domain: [0, top], nice: true, grid: true, label: "Depth, relative to the mean", labelArrow: false },
      marks: [
        Plot.areaY(data.gc, {
          x: "gc_percent",
          y: (point) => (0.3 * top * point.share) / tallest,
          fill: COLOURS.masked,
          curve: "step",
        }),
        curve("before", { stroke: COLOURS.other, strokeDasharray: "5,3" }),
        curve("after", { stroke: COLOURS.ink }),
      ],
    }),
  );
  return card(
    "gc",
    "GC bias",
    picture,
    key({
      "Before correction (dashed)": COLOURS.other,
      "After correction": COLOURS.ink,
      "Where the reads are": COLOURS.masked,
    }),
  );
}

function noiseCard() {
  const points = data.noise.filter((point) => point.measured > 0);
  if (points.length < 2) return null;
  const ticks = points.map((point) => point.length_bp).filter((_, index) => index % Math.ceil(points.length / 5) === 0);
  const curve = (field, style) =>
    Plot.line(points, { x: "length_bp", y: (point) => 100 * point[field], strokeWidth: 2, ...style });
  const picture = chart((width) =>
    plot(width, {
      height: 220,
      x: { type: "log" },
      y: { zero: true, nice: true, grid: true, label: "Standard deviation of depth (%)", labelArrow: false },
      marginRight: 26,
      marks: [
        curve("measured", { stroke: COLOURS.ink, marker: "dot" }),
        curve("poisson", { stroke: COLOURS.other, strokeDasharray: "5,3" }),
        Plot.axisX(ticks, { text: bases, label: "Length of a bin", labelAnchor: "center", labelArrow: false }),
      ],
    }),
  );
  return card(
    "noise",
    "Noise by length",
    picture,
    key({ "Measured, before waves are corrected": COLOURS.ink, "From counting alone (dashed)": COLOURS.other }),
  );
}

function summary() {
  const tally = (gain, ...nouns) => {
    const some = passing.filter((call) => isGain(call) === gain);
    return (
      counted(some.length, ...nouns) + (some.length ? ` (${bases(d3.sum(some, (call) => call.end - call.start))})` : "")
    );
  };
  const filtered = calls.length - passing.length;
  return (
    `${tally(false, "loss", "losses")} and ${tally(true, "gain")} pass` +
    (filtered ? `; ${counted(filtered, "more call is", "more calls are")} filtered.` : ".")
  );
}

showPage(
  data.control == null ? data.sample : `${data.sample} against ${data.control}`,
  summary(),
  `${data.model} model, windows of ${bases(data.window_bp)}` + (data.panel ? `, a panel of ${data.panel}` : ""),
  genome.length > 0 &&
    card(
      "genome",
      null,
      bar(el("h2", {}, "Copy number along the genome"), genome.controls),
      overview,
      bar(overviewKey, genome.hint("call")),
    ),
  pair(card("calls", "Calls", table.parts), detail),
  pair(gcCard(), noiseCard()),
);
table.choose(table.shown[0]);
