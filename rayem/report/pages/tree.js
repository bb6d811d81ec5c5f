// Draws a tree beside its text. Users' text enters the page only as textContent.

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

// How far a node stands from its child. The links of a long list cannot collide, so they need little.
function room(node, child) {
  const facing = child.head > node.head ? child.start : child.end - 1;
  return child.head !== node.head && child.head === facing && child.height > 3 ? 0.2 : 1;
}

// The nodes in pre-order, linked. Each sits on the row of its head: its first nucleus's EDU.
function link(side) {
  const path = [];
  let inner = 0;
  const nodes = side.nodes.map(([start, end, depth, role, relation], index) => {
    const parent = path[depth - 1];
    const differs = end - start > 1 && side.differs?.[inner++];
    path[depth] = { index, start, end, role, relation, parent, differs, children: [] };
    parent?.children.push(path[depth]);
    return path[depth];
  });
  for (const node of [...nodes].reverse()) {
    node.head = (node.children.find((c) => c.role === "N") ?? node.children[0])?.head ?? node.start;
    node.height = node.children.reduce((most, child) => Math.max(most, child.height + 1), 0);
    node.reach = node.children.reduce((most, c) => Math.max(most, c.reach + room(node, c)), 0);
    node.last = node.children.at(-1)?.last ?? node.index;
  }
  return nodes;
}

class Panel {
  // `gold` is a second tree over the same EDUs. `say` is told about the node in focus.
  constructor(parent, side, gold = null, say = () => {}) {
    Object.assign(this, { side, say, lit: [] });
    this.box = element("div", gold ? "panel paired" : "panel", parent);
    Object.assign(this.box, { tabIndex: 0, dir: side.rtl ? "rtl" : "ltr", role: "application" });
    this.box.ariaLabel = "Discourse tree. Arrow keys move, Enter folds.";
    this.trees = [{ nodes: link(side), svg: shape("svg", {}, this.box) }];
    this.text = element("div", "text", this.box);
    if (gold) this.trees.push({ nodes: link(gold), svg: shape("svg", {}, this.box) });
    this.trees.forEach((tree, k) => {
      tree.svg.classList.toggle("mirrored", Boolean(k) !== side.rtl);
      for (const node of tree.nodes) node.tree = tree;
    });
    this.nodes = this.trees[0].nodes;
    const [sentences, paragraphs] = [new Set(side.sentences), new Set(side.paragraphs)];
    this.rows = this.nodes.filter((node) => !node.height).map((leaf, k) => {
      const opens = !k ? "" : paragraphs.has(k) ? "paragraph" : sentences.has(k) ? "sentence" : "";
      const row = element("div", `edu ${opens} ${leaf.role === "S" ? "satellite" : ""}`, this.text);
      element("span", "number", row, k + 1);
      element("span", "words", row, side.edus[k]);
      element("button", "more", row).tabIndex = -1;
      return row;
    });
    this.box.onkeydown = (event) => this.key(event);
    this.box.onmouseleave = this.box.onblur = () => this.light(null);
    this.draw();
    this.observer = new ResizeObserver(() => {
      if (this.box.clientWidth !== this.width) requestAnimationFrame(() => this.draw());
    });
    this.observer.observe(this.box);
  }

  draw() {
    this.width = this.box.clientWidth;
    const fold = []; // for each EDU, the outermost folded node above it
    for (const node of this.nodes) {
      if (node.folded && !fold[node.start]) {
        for (let k = node.start; k < node.end; k++) fold[k] = node;
      }
    }
    this.rows.forEach((row, k) => {
      row.hidden = Boolean(fold[k]) && fold[k].head !== k;
      row.lastChild.hidden = !fold[k];
      row.lastChild.textContent = fold[k] ? `+${fold[k].end - fold[k].start - 1}` : "";
      row.lastChild.onclick = () => this.toggle(fold[k]);
    });
    for (const tree of this.trees) {
      const most = this.width * (this.trees.length > 1 ? 0.24 : 0.36);
      tree.width = Math.min(tree.nodes[0].reach * 24 + 16, most);
      tree.svg.setAttribute("width", tree.width);
    }
    const tops = this.rows.map((row) => row.children[1].offsetTop + 12);
    const height = this.text.offsetHeight;
    for (const tree of this.trees) {
      tree.svg.setAttribute("height", height);
      this.drawTree(tree, fold, (node) => tops[fold[node.head]?.head ?? node.head]);
    }
    this.light(this.current);
  }

  drawTree({ nodes, svg, width }, fold, y) {
    svg.replaceChildren();
    const [branches, joints] = [shape("g", {}, svg), shape("g", {}, svg)];
    // A tall tree gives its low levels, where most nodes are, more of the room.
    const top = Math.max(nodes[0].reach, 1);
    const scale = top * 14 <= width ? (h) => h / top : (h) => Math.log1p(h / 20) / Math.log1p(top / 20);
    const x = (node) => width - 3 - scale(node.reach) * (width - 16);
    for (const node of nodes) {
      const within = fold[node.start] && node.end <= fold[node.start].end;
      node.closed = within || !node.height;
      node.shown = !node.parent || (node.parent.shown && !node.parent.closed);
      node.branch = node.joint = null;
      if (!node.shown) continue;
      const [cx, cy] = [x(node), y(node)];
      if (node.parent) {
        const [px, py] = [x(node.parent), y(node.parent)];
        const bend = Math.min(8, cx - px, Math.abs(cy - py));
        const d = `M${px} ${py}V${cy - Math.sign(cy - py) * bend}Q${px} ${cy} ${px + bend} ${cy}`;
        const tip = node.closed ? width - 3 : cx;
        node.branch = shape("path", { class: `branch ${node.role}`, d: `${d}H${tip}` }, branches);
      }
      if (!node.height) continue;
      const joint = shape("g", { class: `node ${node.closed ? "folded" : ""}` }, joints);
      joint.dataset.span = `${node.start}-${node.end}`;
      shape("circle", { class: "target", cx, cy, r: 8 }, joint);
      if (node.differs) {
        shape("rect", { class: "joint differs", x: cx - 3.5, y: cy - 3.5, width: 7, height: 7 }, joint);
      } else shape("circle", { class: "joint", cx, cy, r: 3.6 }, joint);
      shape("title", {}, joint).textContent = this.describe(node);
      joint.onmousemove = () => node === this.current || this.light(node);
      joint.onclick = () => this.toggle(node);
      node.joint = joint;
    }
  }

  describe(node) {
    const where = node.height ? `EDUs ${node.start + 1}–${node.end}` : `EDU ${node.end}`;
    const role = { N: "nucleus", S: "satellite" }[node.role];
    const below = node.children.slice(0, 6).map((c) => `${c.role} ${c.relation}`.trim());
    return [
      node.tree === this.trees[0] ? where : `Gold ${where}`,
      `${role ?? ""} ${node.relation && node.relation !== "span" ? `(${node.relation})` : ""}`.trim(),
      below[0] && `children: ${below.join(", ")}`,
      node.differs && "not in the other tree",
      node.folded && "folded",
    ].filter(Boolean).join(" · ");
  }

  light(node) {
    for (const lit of this.lit) lit.classList.remove("lit", "current");
    this.current = node;
    this.lit = [];
    if (!node) return;
    const branches = node.tree.nodes.slice(node.index + 1, node.last + 1).map((n) => n.branch);
    this.lit = [...this.rows.slice(node.start, node.end), ...branches, node.joint].filter(Boolean);
    for (const lit of this.lit) lit.classList.add(lit === node.joint ? "current" : "lit");
    this.say(this.describe(node));
  }

  toggle(node) {
    if (node.tree !== this.trees[0] || !node.height) return;
    node.folded = !node.folded;
    this.current = node;
    this.draw();
    node.joint?.scrollIntoView({ block: "nearest" });
  }

  // Folds every node that lies within one sentence or paragraph; with "edus", unfolds them all.
  foldTo(unit) {
    const starts = new Set(unit === "edus" ? [] : this.side[unit]);
    let count = 0;
    const units = this.rows.map((_, k) => (count += starts.has(k)));
    const within = (node) => node && starts.size > 0 && units[node.start] === units[node.end - 1];
    for (const node of this.nodes) node.folded = node.height > 0 && within(node) && !within(node.parent);
    this.current = null;
    this.draw();
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const node = this.current;
    const { nodes, svg } = node?.tree ?? this.trees[0];
    const [out, into] = svg.classList.contains("mirrored") ? ["Right", "Left"] : ["Left", "Right"];
    const moves = {
      ArrowDown: () => nodes.find((n) => n.shown && n.index > node.index),
      ArrowUp: () => nodes.findLast((n) => n.shown && n.index < node.index),
      [`Arrow${out}`]: () => node.parent,
      [`Arrow${into}`]: () => (node.folded ? this.toggle(node) : node.children.find((n) => n.shown)),
      Home: () => nodes[0],
      g: () => this.trees.find((tree) => tree !== node.tree)?.nodes[0],
      Enter: () => this.toggle(node),
      " ": () => this.toggle(node),
    };
    if (!moves[event.key]) return;
    event.preventDefault();
    const next = (node ? moves[event.key]() : nodes[0]) ?? node;
    this.light(next);
    (next.joint ?? this.rows[next.head]).scrollIntoView({ block: "nearest" });
  }
}
