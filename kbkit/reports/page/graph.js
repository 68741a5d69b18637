
// Decker's integral graph: the claim on top, concepts on the left, facts on the right.
// A node's shade is its share of the attention.
const GRAPH = { width: 800, top: 84, row: 30, line: 16, mostConcepts: 24 };
const COLUMNS = { concept: [120, 190], fact: [430, 360], question: [170, 460] };

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function wrapped(text, columns, most) {
  const pattern = new RegExp(`\\S.{0,${columns - 1}}(?=\\s|$)|\\S{${columns}}`, "gu");
  const lines = text.replace(/\s+/g, " ").match(pattern) ?? [""];
  return lines.length > most ? [...lines.slice(0, most - 1), `${lines[most - 1]}…`] : lines;
}

function graphNode(kind, text, share, y, mostLines) {
  const [x, width] = COLUMNS[kind];
  const lines = wrapped(text, Math.floor((width - (share === null ? 20 : 54)) / 6.7), mostLines);
  const height = 8 + GRAPH.line * lines.length;
  return { kind, text, share, lines, x, y, width, height, middle: y + height / 2 };
}

function drawNode(node, greatest) {
  const { x, y, width, height } = node;
  const shade = node.share === null ? 18 : 5 + (45 * node.share) / greatest;
  const write = (text, left, line, anchor) =>
    shape("text", { x: left, y: y + GRAPH.line * (line + 1), "text-anchor": anchor }, text);
  return shape(
    "g",
    { class: `node ${node.kind}${node.bridge ? " bridge" : ""}`, style: `--share:${shade}%` },
    shape("title", {}, node.text),
    shape("rect", { x, y, width, height, rx: node.kind === "concept" ? 12 : 6 }),
    ...node.lines.map((line, at) => write(line, x + 10, at, "start")),
    node.share === null ? "" : write(`${Math.round(100 * node.share)}%`, x + width - 8, 0, "end"),
  );
}

function integralGraph({ claim, quotes, graph }) {
  const question = graphNode("question", claim, null, 2, 2);
  const strongest = Object.entries(graph.concepts).sort(([, a], [, b]) => b - a);
  const concepts = new Map(
    strongest.slice(0, GRAPH.mostConcepts).map(([name, share], at) => {
      const node = graphNode("concept", name.replaceAll("_", " "), share, GRAPH.top + GRAPH.row * at, 1);
      return [name, { ...node, bridge: !graph.linked.includes(name) }];
    }),
  );
  const facts = [];
  let bottom = GRAPH.top;
  for (const [at, share] of graph.facts.entries()) {
    facts.push(graphNode("fact", quotes[at].text, share, bottom, 7));
    bottom += facts[at].height + 16;
  }
  const knowledge = [...concepts.values(), ...facts];
  if (!knowledge.length) return "";

  const edge = (kind, d, ...title) => shape("path", { class: kind, d }, ...title);
  const gap = 370;
  const fromClaim = knowledge.map((node) => {
    const side = node.kind === "fact" ? node.x : node.x + node.width;
    return edge("question", `M${gap} ${question.y + question.height}Q${gap} ${node.middle} ${side} ${node.middle}`);
  });
  const mentions = graph.mentions
    .filter(([name]) => concepts.has(name))
    .map(([name, at]) => {
      const [from, to] = [concepts.get(name), facts[at]];
      const bend = `C${gap} ${from.middle} ${gap} ${to.middle}`;
      return edge("fact", `M${from.x + from.width} ${from.middle}${bend} ${to.x} ${to.middle}`);
    });
  const links = graph.edges
    .filter(([head, , tail]) => concepts.has(head) && concepts.has(tail))
    .map(([head, relation, tail]) => {
      const [from, to] = [concepts.get(head), concepts.get(tail)];
      const [out, end] = [from.x - 26 - 5 * Math.sqrt(Math.abs(from.y - to.y)), to.middle + 3];
      const arc = `M${from.x} ${from.middle - 3}C${out} ${from.middle} ${out} ${end} ${to.x} ${end}`;
      const title = shape("title", {}, `${from.text} → ${relation} → ${to.text}`);
      return edge("concept", `${arc}m-6 -3l6 3l-6 3`, title);
    });

  const greatest = Math.max(...knowledge.map((node) => node.share), 1e-6);
  const height = Math.max(bottom, GRAPH.top + GRAPH.row * concepts.size);
  const picture = shape(
    "svg",
    { viewBox: `0 0 ${GRAPH.width} ${height}`, role: "img", "aria-label": "The claim's graph" },
    ...fromClaim,
    ...links,
    ...mentions,
    ...[question, ...knowledge].map((node) => drawNode(node, greatest)),
  );
  const key = (kind, name) => element("span", "", element("b", kind, "●"), ` ${name}`);
  const hidden = strongest.length - concepts.size;
  const caption = element(
    "figcaption",
    "",
    key("question", "claim"),
    key("concept", "concept (dashed: a bridge)"),
    key("fact", "fact"),
    element("span", "", `Shade and figure: share of attention.${hidden ? ` Weaker concepts left out: ${hidden}.` : ""}`),
  );
  return element("figure", "integral", element("div", "scroll", picture), caption);
}
