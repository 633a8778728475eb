// A case's graph, drawn in layers with its fetches at the bottom.

const BOX = { width: 150, height: 38, stepX: 164, stepY: 60, characters: 19 };

/** "^split:1" is read from the node "split". */
const sourceOf = (input) => input.replace(/^\^|:\d+$/g, "");
const clip = (text) => text.length > BOX.characters ? `${text.slice(0, BOX.characters - 1)}…` : text;

/** The feeds and the nodes. Each box links to those that it reads. */
function makeBoxes(graph, wrongOutputs) {
  const feeds = new Map(Object.entries(graph.feeds ?? {}).map(([name, type]) =>
    [name, { name, heading: type, kind: "feed", inputs: [] }]));
  const nodes = new Map(graph.nodes.map(({ name, op, inputs = [], attributes }) =>
    [name, { name, heading: op, kind: wrongOutputs.has(name) ? "wrong" : "", inputs, attributes }]));
  const boxes = [...feeds.values(), ...nodes.values()];
  for (const box of boxes) {
    box.links = box.inputs
      .map((input) => ({
        from: feeds.get(input) ?? nodes.get(sourceOf(input)),
        isControl: input.startsWith("^"),
      }))
      .filter((link) => link.from);
  }
  return boxes;
}

/** Puts each box one layer above its highest reader, ignoring the edges that close a loop. */
function arrangeInLayers(boxes) {
  const order = new Set();
  const seen = new Set();
  const visit = (box) => {
    if (seen.has(box)) return;
    seen.add(box);
    box.links.forEach((link) => visit(link.from));
    order.add(box);
  };
  [...boxes].reverse().forEach(visit);

  const layers = [];
  for (const box of [...order].reverse()) {
    order.delete(box);
    (layers[box.layer ??= 0] ??= []).unshift(box);
    for (const { from } of box.links) {
      if (order.has(from)) from.layer = Math.max(from.layer ?? 0, box.layer + 1);
    }
  }
  return layers.reverse();
}

function drawLink({ from, isControl }, to) {
  const [top, bottom] = [from.y + BOX.height, to.y];
  // An edge that skips a layer bows out, so as not to hide behind the boxes between.
  const bow = to.y - from.y === BOX.stepY ? 0 : BOX.width * 0.75;
  const curve = `C${from.x + bow},${top + 14} ${to.x + bow},${bottom - 14} ${to.x},${bottom}`;
  return svg("path", { d: `M${from.x},${top} ${curve}`, class: isControl ? "control" : "" });
}

function drawBox(box) {
  return svg("g", { class: box.kind, transform: `translate(${box.x} ${box.y})` },
    svg("title", {}, [box.name, box.heading, box.attributes].filter(Boolean).join("\n")),
    svg("rect", { x: -BOX.width / 2, width: BOX.width, height: BOX.height, rx: 6 }),
    svg("text", { y: 16 }, clip(box.heading)),
    svg("text", { y: 30 }, clip(box.name)));
}

function drawGraph(boxes) {
  const layers = arrangeInLayers(boxes);
  const width = Math.max(...layers.map((layer) => layer.length)) * BOX.stepX + 40;
  layers.forEach((layer, row) => layer.forEach((box, column) => {
    box.x = width / 2 + (column - (layer.length - 1) / 2) * BOX.stepX;
    box.y = 2 + row * BOX.stepY;
  }));
  const height = (layers.length - 1) * BOX.stepY + BOX.height + 4;
  return svg("svg", { class: "graph", width, height, role: "img", "aria-label": "The graph" },
    boxes.map((box) => box.links.map((link) => drawLink(link, box))), boxes.map(drawBox));
}

function graphSection({ graph, outputs }) {
  const wrong = outputs.filter((output) => output.differing > 0).map(({ name }) => sourceOf(name));
  const boxes = makeBoxes(graph, new Set(wrong));
  const listing = graph.nodes.map(({ name, op, inputs = [], attributes = "" }) =>
    `${name} = ${op}(${inputs.join(", ")}) ${attributes}`);
  return html("section", {},
    html("h3", {}, "Graph ", graph.node_count > graph.nodes.length &&
      quiet(`the ${graph.nodes.length} of ${formatCount(graph.node_count)} nodes nearest the outputs`)),
    boxes.length > 0 && html("div", { class: "scroll" }, drawGraph(boxes)),
    html("details", listing.length <= 8 ? { open: "" } : {},
      html("summary", {}, "Nodes and attributes"), html("pre", {}, listing.join("\n"))));
}

