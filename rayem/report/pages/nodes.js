// A tree's nodes, and where they stand when some EDUs are hidden. Nothing here touches the page.

// The nodes in pre-order, linked. A node's head is the EDU of its first nucleus, and its key stays
// the same through edits.
function link(side) {
  const path = [];
  let inner = 0;
  const nodes = side.nodes.map(([start, end, depth, role, relation, confidence, key], index) => {
    const parent = path[depth - 1];
    const node = { index, key: key ?? index, start, end, depth, role, relation, confidence, parent, children: [], differs: [] };
    if (end - start > 1 && side.differs) Object.assign(node, { differs: side.differs[inner], rival: side.rivals[inner++] });
    parent?.children.push(node);
    return (path[depth] = node);
  });
  for (const node of nodes.toReversed()) {
    node.head = firstNucleus(node.children)?.head ?? node.start;
    node.last = node.children.at(-1)?.last ?? node.index;
  }
  return nodes;
}

const range = (start, end) => Array.from({ length: end - start }, (_, k) => start + k);
const firstNucleus = (nodes) => nodes.find((node) => node.role === "N") ?? nodes[0];

// The child on whose row a node's relation is written: its first satellite, or its second nucleus.
const dependent = (node) => node.children.find((child) => child.role === "S") ?? node.children[1];

// Gives each node a `row`: its head's, or that of another visible EDU of its own if the head is
// hidden. A node is `folded` if it has one visible EDU, and not `shown` if it has none.
function place(nodes, visible) {
  for (const node of nodes.toReversed()) {
    const below = node.children.filter((child) => child.rows);
    node.rows = node.children.length ? below.reduce((sum, c) => sum + c.rows, 0) : +visible(node.start);
    node.row = firstNucleus(below)?.row ?? node.start;
    node.folded = node.children.length > 0 && node.rows === 1;
  }
  for (const node of nodes) {
    node.shown = node.rows > 0 && (!node.parent || node.parent.rows > 1);
    if (!node.rows) node.row = node.parent.row; // the row behind which it is hidden
  }
}

// Gives each shown node its `distance` from the text. A child on the same row is one step nearer,
// so that both can be pointed at, and a child on another row is `aside` steps nearer.
function spread(nodes, aside) {
  for (const node of nodes.toReversed()) {
    node.distance = +node.folded;
    for (const child of node.children.filter((child) => child.shown)) {
      node.distance = Math.max(node.distance, child.distance + (child.row === node.row ? 1 : aside));
    }
  }
  return nodes[0].distance;
}

// For each EDU, the first EDU of the sentence or paragraph that holds it.
function unitStarts(edus, unit) {
  let start = 0;
  return edus.map((edu, k) => (start = edu[unit] ? k : start));
}

// Each sentence as its EDUs, from the main statement to the least needed: first those that lie
// inside the fewest satellites, and of these the highest in the tree.
function gistOrder(nodes, { edus, main }) {
  const starts = unitStarts(edus, "sentence");
  const sentences = new Map(starts.map((start) => [start, []]));
  starts.forEach((start, k) => sentences.get(start).push(k));
  for (const node of nodes) node.satellites = (node.parent?.satellites ?? 0) + (node.role === "S");
  const ranked = nodes.filter((node) => node.head !== node.parent?.head).sort((a, b) => a.satellites - b.satellites || a.depth - b.depth);
  return [...new Set([main[0], ...ranked.map((node) => node.head)].map((k) => starts[k]))].map((start) => sentences.get(start));
}
