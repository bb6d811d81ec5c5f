// Changes to a document's tree. Each takes nodes of a draft from `draftOf`, and none touches the page.

let lastKey = 0; // The keys of new nodes and EDUs count down from here.

// The tree as nested objects, in pre-order. A leaf has its EDU.
function draftOf(doc) {
  const nodes = link(doc);
  for (const node of nodes) if (!node.children.length) node.edu = { key: node.start, ...doc.edus[node.start] };
  return nodes;
}

// The fields of a document that follow from its draft. The draft's nodes get their new indices.
function fieldsOf(root) {
  const [nodes, edus, pending] = [[], [], [root]];
  while (pending.length) {
    const node = pending.pop();
    Object.assign(node, { index: nodes.length, start: edus.length, depth: node === root ? 0 : node.parent.depth + 1 });
    nodes.push(node);
    if (!node.children.length) edus.push(node.edu);
    for (const child of node.children.toReversed()) pending.push(Object.assign(child, { parent: node }));
  }
  for (const node of nodes.toReversed()) node.end = node.children.at(-1)?.end ?? node.start + 1;
  const names = new Set(nodes.slice(1).map((node) => node.relation).filter(Boolean));
  const rows = nodes.map((n) => [n.start, n.end, n.depth, n.depth ? n.role : "", n.depth ? n.relation : "", n.confidence, n.key]);
  return [{ edus, nodes: rows, main: mainSentence(root, edus) }, names];
}

// All the children count as nuclei where none is marked as one.
function nucleiOf({ children }) {
  const marked = children.filter((child) => child.role === "N");
  return marked.length ? marked : children;
}

// As `main_sentence` in rayem/extract: it follows first nuclei, past those that hold no statement,
// but leaves a long opening only at a node that is likely right.
function mainSentence(root, edus) {
  const pending = [root];
  let node;
  while ((node = pending.pop()) && (node.children.length || !node.edu.statement)) {
    const keepsOpening = (node.confidence ?? 1) < 0.5 && node.children[0]?.end - node.start > 10;
    const nuclei = keepsOpening ? node.children : nucleiOf(node);
    pending.push(...[...nuclei, ...node.children.filter((child) => !nuclei.includes(child))].reverse());
  }
  const starts = unitStarts(edus, "sentence");
  const start = starts[node?.start ?? 0];
  return [start, starts.lastIndexOf(start) + 1];
}

const relationAt = (parent) => parent.children.find((child) => child.relation)?.relation ?? "";

// Gives the parent's children these roles. A lone nucleus has no relation of its own.
function assignRoles(parent, isNucleus) {
  const [relation, several] = [relationAt(parent), parent.children.filter(isNucleus).length > 1];
  for (const child of parent.children) {
    const role = isNucleus(child) ? "N" : "S";
    const kept = child.role === "S" && role === "S";
    Object.assign(child, { role, relation: role === "N" && !several ? "" : kept ? child.relation : relation });
  }
}

// A satellite has a relation of its own, and several nuclei share theirs.
function setRelation(part, relation) {
  const nuclei = nucleiOf(part.parent);
  const named = !nuclei.includes(part) ? [part] : nuclei.length > 1 ? nuclei : part.parent.children.filter((child) => child !== part);
  for (const node of named) node.relation = relation;
  part.parent.confidence = CORRECTED;
}

function setNuclei(parent, isNucleus) {
  assignRoles(parent, isNucleus);
  parent.confidence = CORRECTED;
}

// What a node holds, as against the place where it hangs.
const contentOf = ({ children, edu, confidence, key }) => ({ children, edu, confidence, key });

// Takes the node out, and returns where `other` is now: an only child takes its parent's place.
function detach(node, other) {
  const { parent } = node;
  const rest = (parent.children = parent.children.filter((child) => child !== node));
  if (rest.length > 1) {
    const nuclei = rest.filter((child) => child.role !== "S");
    if (rest[0].role) assignRoles(parent, (child) => (nuclei.length ? nuclei.includes(child) : child === rest[0]));
    return other;
  }
  Object.assign(parent, contentOf(rest[0]));
  return other === rest[0] ? parent : other;
}

// The text keeps its order, so a subtree can hang only on a neighbour, or on a node that it begins or ends.
function canMove(node, target) {
  const inside = target.depth < node.depth && target.start <= node.start && node.end <= target.end;
  return inside ? target.start === node.start || target.end === node.end : target.end === node.start || target.start === node.end;
}

// Returns the new node, which joins the two.
function move(node, target) {
  const before = node.start <= target.start;
  Object.assign(node, { relation: node.relation || relationAt(node.parent), role: "S" });
  target = detach(node, target);
  const nucleus = { ...contentOf(target), role: "N", relation: "" };
  return Object.assign(target, { children: before ? [node, nucleus] : [nucleus, node], confidence: CORRECTED, key: --lastKey });
}

// Returns the second EDU, a satellite with no relation. Offsets count code points.
function split(leaf, at) {
  const { edu } = leaf;
  const [left, right] = [edu.text.slice(0, at).trimEnd(), edu.text.slice(at)];
  const first = { ...edu, text: left };
  const second = { text: right, gap: edu.text.slice(left.length, at), title: edu.title, statement: edu.statement, key: --lastKey };
  if (edu.start != null && edu.end != null) {
    first.end = edu.start + [...left].length;
    Object.assign(second, { start: Math.max(edu.end - [...right].length, first.end), end: edu.end });
  }
  const part = (edu, role) => ({ edu, role, relation: "", children: [], key: --lastKey });
  Object.assign(leaf, { children: [part(first, "N"), part(second, "S")], confidence: CORRECTED });
  return leaf.children[1];
}

// An EDU lies within one paragraph, and its offsets point into one column.
const canJoin = (edu, next) => Boolean(next) && !next.paragraph && edu.title === next.title;

// Returns the joined EDU, which stands where the more nuclear of the two stood.
function join(leaf, next) {
  const edu = { ...leaf.edu, text: leaf.edu.text + next.edu.gap + next.edu.text, end: next.edu.end };
  const [kept, gone] = climb(next).depth < climb(leaf).depth ? [next, leaf] : [leaf, next];
  kept.edu = edu;
  return detach(gone, kept);
}

// The largest node that has the same head as this one.
function climb(node) {
  while (node.parent?.head === node.head) node = node.parent;
  return node;
}
