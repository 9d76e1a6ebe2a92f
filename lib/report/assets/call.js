// The evidence for one call.

const MASKS = {
  gap: "assembly gap or contig end",
  excluded: "excluded",
  empty: "no data",
  repeat: "repeat",
  not_called: "no copy expected",
  control: "masked in the control",
  rare_gc: "extreme GC content",
};
const FILTERS = {
  PASS: ["Pass"],
  LowProbability: ["Low probability", "its probability is below --min-probability."],
  PossibleGap: ["Possible gap", "it has no read at all, and nothing rules out a gap in the assembly."],
  WeakRatio: ["Weak ratio", "its depth is nearer to the background than to the next copy number."],
  SingleWindow: ["Single window", "it is one window with no junction, and real data has many such spikes."],
};
const COPIES_LABEL = data.control == null ? "Copy number" : "Copy number, relative to the control";

const isGain = (call) => call.copy_number > call.ploidy;
const passes = (call) => call.filter === "PASS";
const kindOf = (call) => (isGain(call) ? "Gain" : "Loss");
const copiesOf = (call) => (call.flags.includes("mosaic") ? call.copies.toFixed(2) : String(call.copy_number));
/** The draws cannot show certainty. */
const chance = (probability) => (probability > 0.99 ? ">0.99" : probability.toFixed(2));

/** The bins of a series that are not masked. */
function pointsOf({ start, end, step, centicopies }, shift = 0) {
  const middle = (index) => (start + index * step + Math.min(end, start + (index + 1) * step)) / 2;
  return centicopies.flatMap((value, index) => (value === null ? [] : [{ x: middle(index) + shift, y: value / 100 }]));
}

/** Points as dots. Those above `top` become triangles at the edge. */
function depthMarks(points, top, r, fillOpacity) {
  const style = { x: "x", fill: COLOURS.depth, fillOpacity };
  return [
    Plot.dot(
      points.filter((point) => point.y <= top),
      { ...style, y: "y", r, className: "depth" },
    ),
    Plot.dot(
      points.filter((point) => point.y > top),
      { ...style, y: () => top, r: 2.2, symbol: "triangle" },
    ),
  ];
}

const copiesScale = (top) => ({
  domain: [0, top],
  clamp: true,
  label: COPIES_LABEL,
  labelArrow: false,
  ticks: d3.ticks(0, top, 5).filter(Number.isInteger),
  tickFormat: "d",
});

function expectedMark(stretches) {
  return Plot.ruleY(stretches, {
    x1: "0",
    x2: "1",
    y: "2",
    stroke: COLOURS.ink,
    strokeOpacity: 0.7,
    strokeDasharray: "4,3",
  });
}

function depthPlot(call, others, width) {
  const [{ near }, colour] = [call, colourOf(isGain(call))];
  const points = pointsOf(near);
  const top = Math.ceil(
    Math.max(call.ploidy + 1, call.copies + 0.7, d3.quantile(points, 0.98, (point) => point.y) ?? 0),
  );
  const upright = ([start, end]) => [start, end, 0, top];
  const level = { x1: "start", x2: "end", y: "copies", stroke: (call) => colourOf(isGain(call)) };
  const marks = [
    boxes(near.masked, upright, COLOURS.masked),
    boxes(call.intervals, upright, faded(colour, 0.3)),
    expectedMark(near.expected),
    Plot.dot(pointsOf({ ...near, centicopies: near.control ?? [] }), {
      x: "x",
      y: "y",
      r: 2,
      stroke: COLOURS.other,
      strokeWidth: 1,
    }),
    Plot.ruleY(others, { ...level, strokeWidth: 2, strokeOpacity: 0.55 }),
    Plot.ruleY([call], { ...level, strokeWidth: 3 }),
    depthMarks(points, top, points.length > 120 ? 1.7 : 2.4, 0.85),
  ];
  return plot(width, { height: 200, marginBottom: 8, x: along(near), y: { ...copiesScale(top), grid: true }, marks });
}

function posteriorPlot({ near, flags }, width) {
  const area = (column, colour) =>
    boxes(near.posterior, (step) => [near.start + step[0], near.start + step[1], 0, step[column] / 100], colour, 0.5);
  const y = {
    domain: [0, 1],
    ticks: [0, 0.5, 1],
    grid: true,
    label: `Posterior probability of a ${flags.includes("broad") ? "shorter " : ""}change`,
    labelArrow: false,
  };
  const marks = [area(2, faded(COLOURS.loss, 0.8)), area(3, faded(COLOURS.gain, 0.8))];
  return plot(width, { height: 78, marginBottom: 6, x: along(near), y, marks });
}

const support = (pairs, splitReads) => `${counted(pairs, "pair")}, ${counted(splitReads, "split read")}`;

function junctionPlot({ near }, width) {
  if (!near.junctions.length) return null;
  const marks = near.junctions.map(([start, end, gain, pairs, splitReads], lane) => {
    const [isLeft, runsOn] = [start < (near.start + near.end) / 2, end > near.end];
    const text = `${gain ? "Duplication" : "Deletion"}: ${support(pairs, splitReads)}`;
    const style = {
      y: lane + 0.75,
      stroke: colourOf(gain),
      markerStart: "tick",
      markerEnd: runsOn ? "arrow" : "tick",
      strokeWidth: 1.5,
    };
    const at =
      width < 500 ? { frameAnchor: "left" } : { x: () => (isLeft ? start : end), textAnchor: isLeft ? "start" : "end" };
    return [Plot.link([0], { ...style, x1: start, x2: end }), Plot.text([text], { ...at, y: () => lane + 0.3 })];
  });
  return lanePlot(near, width, "Junctions", marks.length, marks);
}

/** The title and parts of a call's card. `calls` are all of them. */
function callDetail(call, calls) {
  const { near, flags } = call;
  const others = calls.filter((other) => other !== call && passes(other) && overlaps(other, near));
  const picture = chart((width) =>
    stack(width, [
      depthPlot(call, others, width),
      posteriorPlot(call, width),
      junctionPlot(call, width),
      geneLanes(near, call, width),
      foot(near, width),
    ]),
  );
  const end = (at, [low, high], offset) =>
    grouped(at + offset) +
    (low < high ? ` (95% credible interval ${grouped(low + offset)} to ${grouped(high + offset)})` : "");
  const reasons = [...new Set(near.masked.map((stretch) => MASKS[stretch[2]]))].join(", ");
  const warning = (text) => el("p", { className: "warning" }, text);
  const legend = {
    [`Corrected depth in ${bases(near.step)} bins`]: COLOURS.depth,
    "The control's own depth (rings)": near.control && COLOURS.other,
    Loss: COLOURS.loss,
    Gain: COLOURS.gain,
    "95% credible interval of an end": faded(colourOf(isGain(call)), 0.3),
    [`Masked: ${reasons}`]: reasons && COLOURS.masked,
  };
  const noJunction = data.has_junctions && "None supports it; the call rests on depth";
  const parts = [
    !passes(call) && warning(`This call is filtered: ${FILTERS[call.filter][1]}`),
    flags.includes("unconverged") && warning("The sampler did not settle here, so the probabilities are rough."),
    picture,
    keyAndSave(legend, picture, `${data.sample}_${contigName(call)}_${call.start + 1}`),
    flags.includes("broad") &&
      note("A broad event is judged by its level as a whole. The posterior chart shows only shorter changes."),
    facts({
      "Copy number": `${flags.includes("mosaic") ? "Mosaic" : `${call.copy_number} (probability ${chance(call.copy_number_probability)})`}; ${call.copies.toFixed(2)} by depth, where ${call.ploidy} is expected`,
      Probability: `${chance(call.probability)} that at least half of it is a ${kindOf(call).toLowerCase()}`,
      Start: end(call.start, call.intervals[0], 1),
      End: end(call.end, call.intervals[1], 0),
      Junction: d3.sum(call.reads)
        ? support(...call.reads) + (flags.includes("precise") ? "; they fix both ends" : "")
        : noJunction,
      Genes: geneList(call.genes),
    }),
  ];
  const kind = flags.includes("mosaic") ? `Mosaic ${kindOf(call).toLowerCase()}` : kindOf(call);
  return { title: `${kind} of ${bases(call.end - call.start)} at ${place(call)}`, parts };
}
