// A tree beside its text: lighting, folding and the keys that move through it.

class Panel {
  // `gold` is a second tree over the same EDUs. The callbacks hear of the lit and the chosen node.
  constructor(parent, side, gold = null, { onLight = () => {}, onChoose = () => {}, onDraw = () => {} } = {}) {
    Object.assign(this, { side, onLight, onChoose, onDraw, lit: [], pinned: new Set() }); // Folding hides no pinned EDU.
    this.box = element("div", gold ? "panel paired" : "panel", parent);
    Object.assign(this.box, { tabIndex: 0, dir: side.rtl ? "rtl" : "ltr", role: "application", panel: this });
    this.box.ariaLabel = "Discourse tree. Arrow keys move, Enter folds.";
    this.trees = [this.addTree(side, side.rtl)];
    this.text = element("div", "text", this.box);
    if (gold) this.trees.push(this.addTree(gold, !side.rtl));
    this.nodes = this.trees[0].nodes;
    this.gist = gistOrder(this.nodes);
    this.main = this.nodes.some((node) => node.role) ? Array.from({ length: side.main[1] - side.main[0] }, (_, k) => side.main[0] + k) : [];
    this.foldedInto = side.edus.map((_, k) => k); // for each EDU, the row that stands for it
    const [sentences, paragraphs] = [new Set(side.sentences), new Set(side.paragraphs)];
    this.rows = side.edus.map((_, k) =>
      this.addRow(k, !k ? "" : paragraphs.has(k) ? "paragraph" : sentences.has(k) ? "sentence" : ""));
    for (const node of this.nodes) {
      if (node.role === "S" && !node.children.length) this.rows[node.start].classList.add("satellite");
    }
    for (const k of this.main) this.rows[k].classList.add("main");
    if (this.main.length) element("span", "badge", this.rows[this.main.at(-1)].words.parentNode, "main statement");
    this.box.onkeydown = (event) => this.key(event);
    this.box.onmouseleave = () => this.light(this.chosen);
    this.draw();
    this.observer = new ResizeObserver(() => {
      if (this.box.clientWidth !== this.width) requestAnimationFrame(() => this.draw());
    });
    this.observer.observe(this.box);
  }

  addTree(side, mirrored) {
    const nodes = link(side);
    const svg = shape("svg", { class: mirrored ? "mirrored" : "" }, this.box);
    const tree = { nodes, svg, mirrored, labels: [], meanings: new Map(side.meanings) };
    for (const node of nodes) node.tree = tree;
    return tree;
  }

  addRow(k, opens) {
    const row = element("div", `edu ${opens}`, this.text);
    element("span", "number", row, k + 1);
    row.words = element("span", "words", element("span", "body", row), this.side.edus[k]);
    row.more = Object.assign(element("button", "more", row), { tabIndex: -1, title: "Show the hidden EDUs" });
    row.onclick = (event) => (event.target === row.more ? this.unfoldRow(k) : this.choose(this.trees[0].largest[k]));
    for (const tree of this.trees.filter((tree) => tree.meanings.size)) {
      const label = element("span", tree === this.trees[0] ? "relation" : "relation gold", row);
      label.onmousemove = () => tree.largest[k] === this.current || this.light(tree.largest[k]);
      label.onclick = (event) => {
        event.stopPropagation();
        this.choose(tree.largest[k]);
      };
      tree.labels[k] = label;
    }
    return row;
  }

  visible(k) {
    return this.foldedInto[k] === k;
  }

  draw() {
    this.width = this.box.clientWidth;
    const hidden = this.rows.map(() => -1);
    for (const row of this.foldedInto) hidden[row]++;
    this.rows.forEach((row, k) => {
      row.hidden = !this.visible(k);
      row.more.hidden = hidden[k] < 1;
      row.more.textContent = hidden[k] < 1 ? "" : `+${hidden[k]}`;
    });
    for (const tree of this.trees) {
      place(tree.nodes, (k) => this.visible(k));
      tree.largest = largest(tree.nodes);
      tree.labels.forEach((label, k) => {
        const { relation = "", parent } = tree.largest[k] ?? {};
        Object.assign(label, { textContent: relation, title: tree.meanings.get(relation) ?? "" });
        label.classList.toggle("other", Boolean(parent?.differs.includes("relation")));
      });
      const most = this.width * (this.trees.length > 1 ? 0.18 : 0.32);
      tree.width = Math.min(tree.nodes[0].distance * 24 + 12, most);
      tree.svg.setAttribute("width", tree.width);
    }
    const tops = this.rows.map((row) => row.words.parentNode.offsetTop + 12);
    const height = this.text.offsetHeight;
    for (const tree of this.trees) {
      tree.svg.setAttribute("height", height);
      drawBranches(tree, tops);
      for (const node of tree.nodes.filter((node) => node.joint)) {
        shape("title", {}, node.joint).textContent = this.describe(node);
        node.joint.onmousemove = () => node === this.current || this.light(node);
        node.joint.onclick = () => this.toggle(node);
      }
    }
    this.light(this.chosen);
    this.onDraw();
  }

  describe(node) {
    const where = node.children.length ? `EDUs ${node.start + 1}–${node.end}` : `EDU ${node.end}`;
    const [own, other] = node.tree === this.trees[0] ? ["Predicted", "gold"] : ["Gold", "predicted"];
    const rival = `the ${this.trees.length > 1 ? other : "other"} tree`;
    const meaning = node.tree.meanings.get(node.relation);
    const parts = node.children.slice(0, 6).map((child) => `${child.role} ${child.relation}`.trim());
    return [
      this.trees.length > 1 ? `${own} ${where}` : where,
      { N: "nucleus", S: "satellite" }[node.role],
      meaning ? `${node.relation}: ${meaning}` : node.relation,
      parts[0] && `parts: ${parts.join(", ")}`,
      node.differs[0] === "span" ? `${rival} has no such span`
        : node.differs[0] && `${rival} has this span, with another ${node.differs.join(" and ")}`,
      node.confidence != null && `${Math.round(100 * node.confidence)}% sure`,
      node.folded && "folded",
    ].filter(Boolean).join(" · ");
  }

  light(node) {
    for (const lit of this.lit) lit.classList.remove("lit", "current");
    this.current = node;
    const branches = node?.tree.nodes.slice(node.index + 1, node.last + 1).map((n) => n.branch);
    this.lit = node ? [...this.rows.slice(node.start, node.end), ...branches, node.joint].filter(Boolean) : [];
    for (const lit of this.lit) lit.classList.add(lit === node.joint ? "current" : "lit");
    this.onLight(node && this.describe(node));
  }

  // A chosen node stays lit when the pointer leaves.
  choose(node) {
    this.light((this.chosen = node));
    this.onChoose(this, node);
  }

  goTo(node, block = "nearest") {
    if (!node.shown) this.unfold(node);
    this.choose(node);
    this.rows[node.row].scrollIntoView({ block });
  }

  toggle(node) {
    if (!node.children.length) return;
    if (node.folded) this.unfold(node);
    else {
      const kept = [...this.pinned].find((k) => node.start <= k && k < node.end) ?? node.row;
      this.foldedInto = this.foldedInto.map((row, k) => (k === kept || (node.start <= row && row < node.end) ? kept : row));
      this.draw();
    }
    this.goTo(node);
  }

  unfold({ start, end }) {
    for (let k = start; k < end; k++) this.foldedInto[k] = k;
    this.draw();
  }

  unfoldRow(k) {
    this.foldedInto = this.foldedInto.map((row, edu) => (row === k ? edu : row));
    this.draw();
  }

  // Hides each EDU that `keep` refuses, behind the nearest visible EDU that it depends on.
  filter(keep) {
    for (const node of this.nodes) {
      if (node.head === node.parent?.head) continue;
      this.foldedInto[node.head] = !node.parent || keep(node) || this.pinned.has(node.head) ? node.head : this.foldedInto[node.parent.head];
    }
    this.draw();
  }

  // Folds every node that lies within one sentence or paragraph; with "edus", unfolds them all.
  foldTo(unit) {
    const starts = new Set(unit === "edus" ? this.rows.keys() : this.side[unit]);
    let count = 0;
    const units = this.rows.map((_, k) => (count += starts.has(k)));
    this.filter(({ parent }) => !count || units[parent.start] !== units[parent.end - 1]);
  }

  // Shows this share of the steps from the main statement to the whole text.
  showShare(share) {
    const kept = new Set(this.gist.slice(0, 1 + Math.round(share * (this.gist.length - 1))).flat());
    this.filter((node) => kept.has(node.head));
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const node = this.current?.shown ? this.current : null;
    const { nodes, mirrored } = node?.tree ?? this.trees[0];
    const [out, into] = mirrored ? ["Right", "Left"] : ["Left", "Right"];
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
    this.goTo((node ? moves[event.key]() : nodes[0]) ?? node);
  }
}
