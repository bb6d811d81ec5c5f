// Draws a tree's branches and joints. Users' text enters the page only as textContent.

function element(tag, className, parent, text) {
  const made = parent.appendChild(document.createElement(tag));
  if (className) made.className = className;
  if (text !== undefined) made.textContent = text;
  return made;
}

function shape(tag, attributes, parent) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return parent.appendChild(made);
}

// A difference from the other tree has a shape of its own, so that colour is not its only sign.
const MARKS = { span: "m-4-4h8v8h-8z", nuclearity: "m0-6l6 6-6 6-6-6z", relation: "m0-5.5l5.5 9.5h-11z" };

const MOST_DASHES = 100;

// `tops` has the height at which each row's first line stands.
function drawBranches({ nodes, svg, width }, tops) {
  svg.replaceChildren();
  const [branches, joints] = [shape("g", {}, svg), shape("g", {}, svg)];
  // A tall tree gives its low levels, where most nodes are, more of the room.
  const most = Math.max(nodes[0].distance, 1);
  const scale = most * 14 <= width ? (d) => d / most : (d) => Math.log1p(d / 20) / Math.log1p(most / 20);
  const x = (node) => width - 3 - scale(node.distance) * (width - 12);
  for (const node of nodes) {
    node.branch = node.joint = null;
    if (!node.shown) continue;
    const [cx, cy] = [x(node), tops[node.row]];
    const tip = node.folded ? width - 3 : cx;
    const [px, py] = node.parent ? [x(node.parent), tops[node.parent.row]] : [cx, cy];
    const bend = Math.min(8, cx - px, Math.abs(cy - py));
    const d = `M${px} ${py}V${cy - Math.sign(cy - py) * bend}Q${px} ${cy} ${px + bend} ${cy}H${tip}`;
    node.branch = shape("path", { class: `branch ${node.role}`, d }, branches);
    // A very long line gets longer dashes, since a browser takes minutes to draw a million.
    const dash = Math.abs(cy - py) / MOST_DASHES - 3.5;
    if (node.role === "S" && dash > 3) node.branch.style.strokeDasharray = `${dash} 3.5`;
    if (!node.children.length) continue;
    node.joint = shape("g", { class: node.folded ? "node folded" : "node" }, joints);
    node.joint.dataset.span = `${node.start}-${node.end}`;
    shape("circle", { class: "target", cx, cy, r: 8 }, node.joint);
    const [kind] = node.differs;
    if (kind) shape("path", { class: `joint differs ${kind}`, d: `M${cx} ${cy}${MARKS[kind]}` }, node.joint);
    else shape("circle", { class: "joint", cx, cy, r: 3.6 }, node.joint);
  }
}
