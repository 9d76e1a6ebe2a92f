// The report of a cohort.

const zones = data.zones.map((zone, index) => {
  const members = zone.members.map(memberOf);
  const [losses, gains] = [-1, 1].map((sign) => d3.sum(members, (member) => Math.sign(member.change) === sign));
  const called = data.samples.length - d3.sum(zone.uncalled, ([first, end]) => end - first);
  return {
    ...zone,
    id: `zone${index + 1}`,
    members,
    losses,
    gains,
    called,
    share: (losses + gains) / called,
    genes: geneNames(zone),
  };
});
const isOutlier = (sample) => sample.flags.length > 0;
const redraw = () => [frequency, heatMap].forEach((picture) => picture.redraw());
const genome = new Genome(redraw);
genome.locate(zones);

const frequency = chart((width) => {
  const shown = genome.inView(table.shown);
  const top = Math.min(
    100,
    10 * Math.ceil(10 * (d3.max(shown, (zone) => Math.max(zone.losses, zone.gains) / zone.called) ?? 1)),
  );
  const bars = (field, sign, colour) =>
    boxes(
      shown.filter((zone) => zone[field]),
      (zone) => [zone.from, zone.to, 0, (sign * 100 * zone[field]) / zone.called],
      colour,
      2,
    );
  const y = {
    domain: [-top, top],
    ticks: 5,
    tickFormat: Math.abs,
    label: "Samples with a gain (up) or a loss (down) (%)",
    labelArrow: false,
  };
  const marks = [bars("losses", -1, COLOURS.loss), bars("gains", 1, COLOURS.gain), Plot.ruleY([0])];
  return genome.plot(width, { y, marks, items: shown, choose: (zone) => table.choose(zone, true) });
});

const pointed = note("");
const HEAT_HINT = "It follows the zoom and the filters. Click a column to inspect its zone.";
const heatMap = chart((width) => {
  const [shown, count] = [d3.sort(genome.inView(table.shown), (zone) => zone.from), data.samples.length];
  pointed.textContent = HEAT_HINT;
  if (!shown.length) return note("No zone is in view.");
  const cells = d3.group(
    shown.flatMap((zone, column) => zone.members.map((member) => [column, member])),
    ([, member]) => member.change,
  );
  const uncalled = shown.flatMap((zone, column) =>
    zone.uncalled.map(([first, end]) => [column, column + 1, first, end]),
  );
  const rowHeight = Math.min(12, 520 / count);
  // However many samples there are, a carrier's cell is a pixel high, and an outlier is named.
  const rows = Math.max(1, 1 / rowHeight);
  const fill = (change) =>
    boxes(
      cells.get(change) ?? [],
      ([column, { sample }]) => [column, column + 1, sample, sample + rows],
      changeColour(change),
      1,
    );
  const name = (index) => (isOutlier(data.samples[index]) ? "⚠ " : "") + data.samples[index].name;
  const named = d3.range(count).filter((index) => rowHeight >= 10 || isOutlier(data.samples[index]));
  const marginLeft = Math.min(width / 3, Math.max(46, 14 + 6.8 * (d3.max(named, (index) => name(index).length) ?? 0)));
  const contigs = d3
    .groups(d3.range(shown.length), (column) => shown[column].contig)
    .map(([contig, columns]) => ({ contig, first: columns[0], count: columns.length }));
  const hasRoom = (run) =>
    ((width - marginLeft) * run.count) / shown.length > 6.5 * shortName(run, contigs.length).length;
  const chosen = [shown.indexOf(table.chosen)].filter((column) => column >= 0);
  const label = `${counted(shown.length, "zone")}, in the order of the genome`;
  const picture = plot(width, {
    height: 60 + count * rowHeight,
    marginTop: 22,
    marginLeft,
    x: { domain: [0, shown.length], axis: null },
    y: { domain: [count, 0], axis: null },
    marks: [
      boxes(uncalled, (edges) => edges, COLOURS.masked, 0),
      [-1, 1, -2, 2].map(fill),
      Plot.ruleY(rowHeight >= 10 ? d3.range(count) : [], { stroke: "#d8dde3", strokeWidth: 0.5 }),
      Plot.ruleX(contigs, { x: "first", stroke: "#b9c0c8" }),
      Plot.frame({ stroke: "#b9c0c8" }),
      Plot.rect(chosen, { x1: (column) => column, x2: (column) => column + 1, inset: -1.5, stroke: COLOURS.ink }),
      Plot.axisY(named, {
        y: (index) => index + 0.5,
        text: name,
        tickSize: 0,
        textOverflow: "ellipsis-middle",
        lineWidth: marginLeft / 11.5,
        label: "Samples",
        labelAnchor: "top",
        labelArrow: false,
      }),
      Plot.axisX(contigs.filter(hasRoom), {
        x: (run) => run.first + run.count / 2,
        text: (run) => shortName(run, contigs.length),
        tickSize: 0,
        label,
        labelAnchor: "center",
        labelArrow: false,
      }),
    ],
  });
  const at = (event) => {
    const [left, top] = d3.pointer(event, picture);
    return [shown[Math.floor(picture.scale("x").invert(left))], Math.floor(picture.scale("y").invert(top))];
  };
  picture.onclick = (event) => at(event)[0] && table.choose(at(event)[0], true);
  picture.onpointermove = (event) => {
    const [zone, sample] = at(event);
    const member = zone?.members.find((member) => member.sample === sample);
    const copies = member ? `: ${counted(member.copies, "copy", "copies")}` : "";
    pointed.textContent =
      zone && data.samples[sample] ? `${data.samples[sample].name} in ${zone.id}, ${place(zone)}${copies}` : HEAT_HINT;
  };
  picture.style.cursor = "pointer";
  return picture;
});

const detail = card("detail");
const table = new Table({
  rows: zones,
  noun: "zone",
  search: placeSearch,
  columns: [
    placeColumn,
    lengthColumn,
    { title: "Losses", value: (zone) => zone.losses, kind: "number", style: (zone) => (zone.losses ? "loss" : "") },
    { title: "Gains", value: (zone) => zone.gains, kind: "number", style: (zone) => (zone.gains ? "gain" : "") },
    { title: "Frequency", value: (zone) => zone.share, text: (zone) => percent(zone.share), kind: "number wide" },
    { title: "Score", value: (zone) => zone.score, text: (zone) => zone.score.toFixed(1), kind: "number wide" },
    genesColumn,
  ],
  filters: {
    Type: { "Any type": () => true, "With losses": (zone) => zone.losses > 0, "With gains": (zone) => zone.gains > 0 },
    Carriers: {
      "Any frequency": () => true,
      "One carrier": (zone) => zone.losses + zone.gains === 1,
      "Two or more": (zone) => zone.losses + zone.gains > 1,
      "10% or more": (zone) => zone.share >= 0.1,
    },
  },
  onchoose: (zone, isAsked) => {
    genome.chosen = zone;
    redraw();
    if (zone) showDetail(detail, table, { ...zoneDetail(zone), isAsked });
    else detail.replaceChildren(note(zones.length ? "No zone matches the filters." : "No zone was found."));
  },
  onfilter: redraw,
});

const sampleTable = new Table({
  rows: d3.sort(data.samples, (sample) => sample.name),
  noun: "sample",
  pageRows: 10,
  search: { hint: "Sample", test: (query) => (sample) => holds([sample.name], query) },
  columns: [
    {
      title: "Outlier",
      value: (sample) => -sample.flags.length,
      text: (sample) => (isOutlier(sample) ? `⚠ ${sample.flags.join(", ")}` : "No"),
      ascending: true,
    },
    { title: "Sample", value: (sample) => sample.name, ascending: true },
    {
      title: "Noise (log2)",
      value: (sample) => sample.noise,
      text: (sample) => d3.format(".3f")(sample.noise),
      kind: "number",
    },
    { title: "Losses", value: (sample) => sample.losses, kind: "number" },
    { title: "Gains", value: (sample) => sample.gains, kind: "number" },
  ],
});

const samplePlot = chart((width) => {
  const at = { x: "noise", y: (sample) => sample.losses + sample.gains };
  const outliers = data.samples.filter(isOutlier);
  return plot(width, {
    height: 330,
    marginRight: 30,
    x: {
      zero: true,
      nice: true,
      ticks: 5,
      label: "Noise of one probe (log2)",
      labelAnchor: "center",
      labelArrow: false,
    },
    y: { zero: true, nice: true, grid: true, insetTop: 14, label: "Zones with a change", labelArrow: false },
    marks: [
      Plot.dot(
        data.samples.filter((sample) => !isOutlier(sample)),
        { ...at, fill: COLOURS.depth, fillOpacity: 0.7, r: 3.5 },
      ),
      Plot.dot(outliers, { ...at, fill: "#a86500", symbol: "triangle", r: 4.5 }),
      Plot.text(outliers.length <= 12 ? outliers : [], { ...at, text: "name", textAnchor: "end", dx: 6, dy: -12 }),
      Plot.tip(data.samples, Plot.pointer({ ...at, title: "name" })),
    ],
  });
});

showPage(
  `A cohort of ${counted(data.samples.length, "sample")}`,
  `${counted(zones.length, "zone")} (${bases(d3.sum(zones, (zone) => zone.end - zone.start))}), of which ${grouped(zones.filter((zone) => zone.losses + zone.gains > 1).length)} have more than one carrier.`,
  `${data.model} model, ${counted(data.probes, "probe")}`,
  card(
    "genome",
    null,
    bar(el("h2", {}, "Frequency along the genome"), genome.controls),
    frequency,
    bar(key({ Loss: COLOURS.loss, Gain: COLOURS.gain }), genome.hint("zone")),
  ),
  card(
    "heat-map",
    "Samples by zones",
    heatMap,
    key({ ...changeKey([-2, -1, 1, 2]), "Not called": COLOURS.masked }),
    pointed,
  ),
  pair(card("calls", "Zones", table.parts), detail),
  pair(
    card("samples", "Samples", sampleTable.parts),
    card("outliers", "Outlying samples", samplePlot, key({ Sample: COLOURS.depth, "Outlier (triangle)": "#a86500" })),
  ),
);
table.choose(table.shown[0]);
