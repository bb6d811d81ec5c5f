// A tree's nodes, and where they stand when some EDUs are hidden. Nothing here touches the page.

// The nodes in pre-order, linked. A node's head is the EDU of its first nucleus.
function link(side) {
  const path = [];
  let inner = 0;
  const nodes = side.nodes.map(([start, end, depth, role, relation, distance, confidence], index) => {
    const parent = path[depth - 1];
    const differs = (end - start > 1 && side.differs?.[inner++]) || [];
    path[depth] = { index, start, end, depth, role, relation, distance, confidence, parent, differs, children: [] };
    parent?.children.push(path[depth]);
    return path[depth];
  });
  for (const node of [...nodes].reverse()) {
    node.head = firstNucleus(node.children)?.head ?? node.start;
    node.last = node.children.at(-1)?.last ?? node.index;
  }
  return nodes;
}

const firstNucleus = (nodes) => nodes.find((node) => node.role === "N") ?? nodes[0];

// Gives each node a `row`: its head's, or that of another visible EDU of its own if the head is
// hidden. A node is `folded` if it has one visible EDU, and not `shown` if it has none.
function place(nodes, visible) {
  for (const node of [...nodes].reverse()) {
    const below = node.children.filter((child) => child.rows);
    node.rows = node.children.length ? below.reduce((sum, c) => sum + c.rows, 0) : +visible(node.start);
    node.row = firstNucleus(below)?.row ?? node.start;
    node.folded = node.children.length > 0 && node.rows === 1;
  }
  for (const node of nodes) node.shown = node.rows > 0 && (!node.parent || node.parent.rows > 1);
}

// For each visible row, the largest node that stands on it. That node's relation is written there.
function largest(nodes) {
  const found = [];
  for (const node of nodes) if (node.shown) found[node.row] ??= node;
  return found;
}

// The EDUs in groups, from the main statement to the least needed: those inside the fewest
// satellites first, and then the highest. The rest of an interrupted clause, and the speaker of a
// quotation, are in the group of the EDU that they belong to.
function gistOrder(nodes) {
  const groups = [];
  const groupOf = [];
  for (const node of nodes) {
    node.satellites = (node.parent?.satellites ?? 0) + (node.role === "S");
    if (node.head === node.parent?.head) continue;
    if (node.parent && /^(same-unit|attribution)/i.test(node.relation)) {
      groupOf[node.head] = groupOf[node.parent.head];
    } else groups.push((groupOf[node.head] = { node, edus: [] }));
    groupOf[node.head].edus.push(node.head);
  }
  groups.sort((a, b) => a.node.satellites - b.node.satellites || a.node.depth - b.node.depth);
  return groups.map((group) => group.edus.sort((a, b) => a - b));
}
