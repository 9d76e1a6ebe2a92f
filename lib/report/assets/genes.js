// The genes that a call or a zone touches.

const genesByContig = d3.group(data.genes ?? [], (gene) => gene.contig);
const genesIn = (span) => (genesByContig.get(span.contig) ?? []).filter((gene) => overlaps(gene, span));
const geneNames = (span) => [...new Set(genesIn(span).map((gene) => gene.name))];

const genesColumn = data.genes && {
  title: "Genes",
  value: (row) => row.genes.length,
  text: ({ genes }) => (genes.length > 1 ? counted(genes.length, "gene") : genes.join()),
  kind: "genes wide",
};

/** The names, with a long list folded away. */
function geneList(names) {
  if (!data.genes) return null;
  if (names.length <= 12) return names.join(", ") || "None";
  return el("details", {}, el("summary", {}, counted(names.length, "gene")), names.join(", "));
}

/** The genes in `view`, each in the first lane where it and its name have room. Those in `focus` go first. */
function geneLanes(view, focus, width) {
  const [genes, lanes] = [d3.sort(genesIn(view), (gene) => !overlaps(gene, focus)), [[], [], [], []]];
  if (!genes.length) return null;
  const perLetter = (6.5 * (view.end - view.start)) / (width - MARGINS.marginLeft - MARGINS.marginRight);
  for (const gene of genes) {
    const [start, end, half] = [
      Math.max(view.start, gene.start),
      Math.min(view.end, gene.end),
      (perLetter * (gene.name.length + 1)) / 2,
    ];
    const middle = Math.max(view.start + half, Math.min(view.end - half, (start + end) / 2));
    const room = { gene, middle, start: Math.min(start, middle - half), end: Math.max(end, middle + half) };
    lanes.find((lane) => lane.every((other) => !overlaps(other, room)))?.push(room);
  }
  const placed = lanes.flatMap((rooms, lane) => rooms.map((room) => ({ ...room, lane })));
  const count = d3.max(placed, (room) => room.lane) + 1;
  const label = placed.length < genes.length ? `Genes (${placed.length} of ${grouped(genes.length)} drawn)` : "Genes";
  return lanePlot(view, width, label, count, [
    boxes(placed, ({ gene, lane }) => [gene.start, gene.end, lane + 0.65, lane + 0.87], COLOURS.depth),
    Plot.text(placed, {
      x: "middle",
      y: (room) => room.lane + 0.35,
      text: (room) => room.gene.name,
      fontStyle: "italic",
    }),
  ]);
}

/** A plot of `count` lanes, from the top, under a label. */
function lanePlot(view, width, label, count, marks) {
  const title = Plot.text([label], { frameAnchor: "top-left", dx: 3 - MARGINS.marginLeft, dy: -12 });
  const y = { domain: [count, 0], axis: null };
  return plot(width, {
    height: 20 + 22 * count,
    marginTop: 20,
    marginBottom: 0,
    x: along(view),
    y,
    marks: [title, marks],
  });
}
