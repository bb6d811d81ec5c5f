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

const STEP = 24; // pixels between a node and its child, where there is room
const DASH = 4; // pixels of a dash, and of the gap after it
const LONG = 400; // pixels of a branch that is drawn in two strokes

// Sets the tree's width, up to `most`. A tall tree saves room between lines, and not between joints.
function fitBranches(tree, most) {
  const steps = spread(tree.nodes, 1);
  if (steps * 14 > most) spread(tree.nodes, 0.25);
  tree.width = Math.min(steps * STEP + 12, most);
  tree.svg.setAttribute("width", tree.width);
}

// `tops` has the height at which each row's first line stands.
function drawBranches({ nodes, svg, width }, tops) {
  svg.replaceChildren();
  const [branches, joints] = [shape("g", {}, svg), shape("g", {}, svg)];
  const step = (width - 12) / Math.max(nodes[0].distance, 1);
  for (const node of nodes) {
    Object.assign(node, { strokes: [], joint: null });
    if (!node.shown) continue;
    const [cx, cy] = [(node.x = width - 3 - node.distance * step), (node.y = tops[node.row])];
    node.strokes = strokes(node, node.folded ? width - 3 : cx).map(([d, offset]) =>
      shape("path", { class: `branch ${node.role}`, d, "stroke-dashoffset": offset }, branches));
    if (!node.children.length) continue;
    node.joint = shape("g", { class: node.folded ? "node folded" : "node", "data-span": `${node.start}-${node.end}` }, joints);
    shape("circle", { class: "target", cx, cy, r: Math.max(Math.min(8, step - 1), 4) }, node.joint);
    const [kind] = node.differs;
    if (kind) shape("path", { class: `joint differs ${kind}`, d: `M${cx} ${cy}${MARKS[kind]}` }, node.joint);
    else shape("circle", { class: "joint", cx, cy, r: 3.6 }, node.joint);
  }
}

// A branch's paths, each with where its dashes begin. All dashes fall at the same heights, or lines
// that overlap would fill each other's gaps. A long straight part is a path by itself, because a
// browser then dashes only what is on the screen.
function strokes(node, tip) {
  const { x, y } = node.parent ?? node;
  const direction = Math.sign(node.y - y);
  const bend = Math.min(8, node.x - x, Math.abs(node.y - y));
  const corner = node.y - direction * bend;
  const turn = `Q${x} ${node.y} ${x + bend} ${node.y}H${tip}`;
  const offset = (from) => (direction < 0 ? DASH - from : from) % (2 * DASH);
  if (Math.abs(corner - y) < LONG) return [[`M${x} ${y}V${corner}${turn}`, offset(y)]];
  return [[`M${x} ${y}V${corner}`, offset(y)], [`M${x} ${corner}${turn}`, offset(corner)]];
}

// The node whose joint is nearest to a point on the screen, if one is within `reach` pixels.
function jointAt({ nodes, svg, mirrored }, { clientX, clientY }, reach) {
  const { left, right, top } = svg.getBoundingClientRect();
  if (clientX < left - reach || clientX > right + reach) return null;
  const [x, y] = [mirrored ? right - clientX : clientX - left, clientY - top];
  let nearest = null;
  for (const node of nodes) {
    const distance = node.joint ? Math.hypot(node.x - x, node.y - y) : Infinity;
    if (distance < reach) [nearest, reach] = [node, distance];
  }
  return nearest;
}
