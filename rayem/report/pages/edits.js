// Changes to a document's tree. Each takes nodes of a draft from `draftOf`, and none touches the page.

// The tree as nested objects, in pre-order. A leaf has its text, and what it opens.
function draftOf(doc) {
  const [sentences, paragraphs, unspaced] = [doc.sentences, doc.paragraphs, doc.unspaced].map((list) => new Set(list));
  const nodes = link(doc);
  for (const node of nodes) {
    const k = node.start;
    node.role ||= "N";
    if (node.children.length) continue;
    Object.assign(node, { text: doc.edus[k], sentence: sentences.has(k), paragraph: paragraphs.has(k), unspaced: unspaced.has(k) });
  }
  return nodes;
}

// The fields of a document that follow from its draft, and the draft's nodes in their new order.
function fieldsOf(root) {
  const [nodes, leaves, pending] = [[], [], [root]];
  while (pending.length) {
    const node = pending.pop();
    Object.assign(node, { start: leaves.length, depth: node === root ? 0 : node.parent.depth + 1 });
    nodes.push(node);
    if (!node.children.length) leaves.push(node);
    for (const child of node.children.toReversed()) pending.push(Object.assign(child, { parent: node }));
  }
  for (const node of nodes.toReversed()) {
    node.end = node.children.at(-1)?.end ?? node.start + 1;
    node.head = firstNucleus(node.children)?.head ?? node.start;
    node.distance = Math.max(0, ...node.children.map((child) => child.distance + 1));
  }
  const opening = (unit) => leaves.filter((leaf) => leaf[unit]).map((leaf) => leaf.start);
  const sentences = opening("sentence");
  const main = sentences.length
    ? [sentences.findLast((k) => k <= root.head) ?? 0, sentences.find((k) => k > root.head) ?? leaves.length]
    : [root.head, root.head + 1];
  const fields = {
    edus: leaves.map((leaf) => leaf.text),
    nodes: nodes.map((n) => [n.start, n.end, n.depth, n.depth ? n.role : "", n.depth ? n.relation : "", n.distance, n.confidence]),
    sentences, paragraphs: opening("paragraph"), unspaced: opening("unspaced"), main, searchable: null,
  };
  return [fields, nodes];
}

const relationAt = (parent) => parent.children.find((child) => child.relation)?.relation ?? "";

// Gives the parent's children these roles. A lone nucleus has no relation of its own.
function assignRoles(parent, isNucleus, relation = relationAt(parent)) {
  const several = parent.children.filter(isNucleus).length > 1;
  for (const child of parent.children) {
    const role = isNucleus(child) ? "N" : "S";
    const kept = child.role === "S" && role === "S" && child.relation;
    Object.assign(child, { role, relation: role === "N" && !several ? "" : kept || relation });
  }
  parent.confidence = null;
}

function setRelation(node, relation) {
  const nuclei = node.parent.children.filter((child) => child.role === "N");
  const others = node.parent.children.filter((child) => child !== node);
  for (const named of node.role === "S" ? [node] : nuclei.length > 1 ? nuclei : others) named.relation = relation;
  node.parent.confidence = null;
  return node;
}

function makeNucleus(node) {
  assignRoles(node.parent, (child) => child === node);
  return node;
}

function makeEqual(node) {
  assignRoles(node.parent, () => true);
  return node;
}

// What a node holds, as against the place where it hangs.
const contentOf = ({ children, text, sentence, paragraph, unspaced, confidence }) => ({ children, text, sentence, paragraph, unspaced, confidence });

// Takes the node out, and returns where `other` is now: an only child takes its parent's place.
function detach(node, other) {
  const { parent } = node;
  const rest = (parent.children = parent.children.filter((child) => child !== node));
  if (rest.length > 1) {
    const nuclei = rest.filter((child) => child.role === "N");
    assignRoles(parent, (child) => (nuclei.length ? nuclei.includes(child) : child === rest[0]));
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

function move(node, target) {
  const before = node.start <= target.start;
  Object.assign(node, { relation: node.relation || relationAt(node.parent), role: "S" });
  target = detach(node, target);
  const nucleus = { ...contentOf(target), role: "N", relation: "" };
  Object.assign(target, { children: before ? [node, nucleus] : [nucleus, node], confidence: null });
  return node;
}

function split(leaf, at) {
  const [left, right] = [leaf.text.slice(0, at), leaf.text.slice(at)];
  const first = { ...contentOf(leaf), text: left.trimEnd(), role: "N", relation: "" };
  leaf.children = [first, { children: [], text: right, unspaced: first.text === left, role: "S", relation: "" }];
  return leaf.children[1];
}

function join(leaf, next) {
  leaf.text += (next.unspaced ? "" : " ") + next.text;
  if (next.parent === leaf.parent && leaf.parent.children.length === 2) return detach(next, leaf);
  detach(next, leaf);
  return leaf;
}
