// The evidence for one zone.

/** The colour and name of each change in copies, which is held to two either way. */
const CHANGES = new Map([
  [-2, ["#003f66", "Two or more copies lost"]],
  [-1, ["#3d9bd6", "One lost"]],
  [0, ["#9aa1aa", "As expected"]],
  [1, ["#eb9441", "One gained"]],
  [2, ["#a33f00", "Two or more gained"]],
]);
const changeColour = (change) => CHANGES.get(change)[0];
const changeKey = (changes) =>
  Object.fromEntries(changes.map((change) => [CHANGES.get(change)[1], changeColour(change)]));
const sampleName = (member) => data.samples[member.sample].name;
const percent = (share) => d3.format(share > 0 && share < 0.1 ? ".1%" : ".0%")(share);
const LOG2_AXIS = { grid: true, nice: true, labelArrow: false };

function memberOf([sample, copies, ploidy, cluster, level, error]) {
  const change = Math.max(-2, Math.min(2, copies - ploidy));
  return { sample, copies, ploidy, cluster, change, level: level / 100, error: error / 100 };
}

/** Each sample's level, cluster by cluster and from the lowest. */
function levelPlot(zone, width) {
  const points = [];
  const gap = Math.max(1, zone.members.length / 25);
  const clusters = d3
    .groups(
      d3.sort(
        zone.members,
        (m) => m.cluster,
        (m) => m.level,
      ),
      (member) => member.cluster,
    )
    .map(([, members], index) => {
      const first = points.length + gap * index;
      points.push(...members.map((member, rank) => ({ ...member, x: first + rank })));
      return { from: first - 0.5, to: first + members.length - 0.5, index };
    });
  const end = clusters.at(-1).to;
  const isNamed = width / points.length > 17;
  const colour = (point) => changeColour(point.change);
  const title = (p) =>
    `${sampleName(p)}\nLevel ${p.level.toFixed(2)} ± ${p.error.toFixed(2)}\n${counted(p.copies, "copy", "copies")}, where ${p.ploidy} expected`;
  const clusterName = (cluster) =>
    (width * (cluster.to - cluster.from)) / (end + 1) > 62 ? `Cluster ${cluster.index + 1}` : `C${cluster.index + 1}`;
  const short = (name) => (name.length > 11 ? `…${name.slice(-10)}` : name);
  return plot(width, {
    height: isNamed ? 225 : 180,
    marginTop: 38,
    marginBottom: isNamed ? 60 : 12,
    x: { domain: [-0.5, end], axis: null },
    y: { ...LOG2_AXIS, label: "Each sample's level (log2 ratio ± 2 standard errors)" },
    marks: [
      Plot.rect(clusters, { x1: "from", x2: "to", fill: "#f3f5f7" }),
      Plot.text(clusters, {
        x: (cluster) => (cluster.from + cluster.to) / 2,
        text: clusterName,
        frameAnchor: "top",
        dy: -14,
        fill: COLOURS.depth,
      }),
      Plot.ruleY([0], { strokeDasharray: "4,3" }),
      Plot.ruleX(points, {
        x: "x",
        y1: (p) => p.level - 2 * p.error,
        y2: (p) => p.level + 2 * p.error,
        stroke: colour,
        strokeOpacity: 0.6,
      }),
      Plot.dot(points, { x: "x", y: "level", fill: colour, r: isNamed ? 4 : 2.5, title, tip: true }),
      Plot.axisX(isNamed ? points : [], {
        x: "x",
        tickSize: 0,
        label: null,
        text: (point) => short(sampleName(point)),
        tickRotate: -45,
      }),
    ],
  });
}

/** A distance between a profile's bins that is a gap in the probes, such as a centromere. */
const gapBp = ({ offsets }) => 20 * Math.max(1, d3.median(d3.pairs(offsets, (a, b) => b - a)) ?? 0);

/** The zone and its flanks. Probes beyond a gap are left out, or the zone would be a speck. */
function viewOf(zone) {
  const reach = Math.max(2 * (zone.end - zone.start), gapBp(zone.near));
  const [start, end] = [Math.max(zone.near.start, zone.start - reach), Math.min(zone.near.end, zone.end + reach)];
  return { contig: zone.contig, start, end: Math.max(end, start + 1) };
}

function profilePlot(zone, view, width) {
  const [{ start, offsets, groups }, gap] = [zone.near, gapBp(zone.near)];
  const line = ([change, levels]) => {
    const points = levels.flatMap((level, bin) => {
      const x = start + offsets[bin];
      const point = [x, level === null || x < view.start || x > view.end ? NaN : level / 100];
      return offsets[bin] - offsets[bin - 1] > gap ? [[x, NaN], point] : [point];
    });
    return Plot.line(points, { stroke: changeColour(change), marker: points.length < 70 ? "dot" : null });
  };
  const marks = [Plot.rect([zone], { x1: "start", x2: "end", fill: faded(COLOURS.chosen, 0.2) }), groups.map(line)];
  return plot(width, {
    height: 140,
    marginBottom: 6,
    x: along(view),
    y: { ...LOG2_AXIS, ticks: 4, label: "Mean of each group's probes (log2 ratio)" },
    marks,
  });
}

/** The title and parts of a zone's card. */
function zoneDetail(zone) {
  const view = viewOf(zone);
  const picture = chart((width) =>
    stack(width, [
      levelPlot(zone, width),
      profilePlot(zone, view, width),
      geneLanes(view, zone, width),
      foot(view, width),
    ]),
  );
  const carriers = (sign, count) => {
    const some = zone.members.filter((member) => Math.sign(member.change) === sign);
    const names = some.map((member) => `${sampleName(member)} (${member.copies})`).join(", ");
    const share = `${count} of ${zone.called} samples`;
    if (count > 8) return el("details", {}, el("summary", {}, share), names);
    return count > 0 && `${share}: ${names}`;
  };
  const legend = {
    ...changeKey(d3.sort(new Set(zone.members.map((member) => member.change)))),
    "The zone": faded(COLOURS.chosen, 0.35),
  };
  const hidden = zone.called - zone.members.length;
  const parts = [
    picture,
    keyAndSave(legend, picture, zone.id),
    hidden > 0 &&
      note(`Every carrier is drawn. To keep this file small, ${counted(hidden, "sample")} without a change are not.`),
    facts({
      "Losses (copies)": carriers(-1, zone.losses),
      "Gains (copies)": carriers(1, zone.gains),
      Probes: grouped(zone.probes),
      Score: `${zone.score} (${data.model === "adaptive" ? "log10 Bayes factor for any carrier" : "highest minus lowest cluster, in log2"})`,
      Genes: geneList(zone.genes),
    }),
  ];
  return { title: `${zone.id}: ${bases(zone.end - zone.start)} at ${place(zone)}`, parts };
}
