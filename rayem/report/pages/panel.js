// A tree beside its text: its rows, what is lit and chosen, and what is folded.

class Panel {
  // `gold` is a second tree over the same EDUs. The callbacks hear of the lit and the chosen node.
  constructor(parent, side, { gold = null, folds = new Folds(), onLight = null, onChoose = () => {}, onDraw = () => {}, clickFolds = () => true } = {}) {
    Object.assign(this, { side, folds, onChoose, onDraw, clickFolds, lit: [], chosen: null, part: null });
    this.box = element("div", gold ? "panel paired" : "panel", parent);
    Object.assign(this.box, { tabIndex: 0, dir: side.rtl ? "rtl" : "ltr", role: "application", panel: this });
    this.box.ariaLabel = "Discourse tree. Arrow keys move, Enter folds.";
    this.onLight = onLight ?? ((text) => (this.box.title = text));
    this.scroller = parent.closest("#stage, .sample") ?? document.scrollingElement;
    folds.fit(side.edus);
    this.trees = [this.addTree(side, side.rtl)];
    this.text = element("div", "text", this.box);
    if (gold) this.trees.push(this.addTree(gold, !side.rtl));
    this.nodes = this.trees[0].nodes;
    this.folder = this.trees[0]; // the tree that was last folded, which says where a hidden EDU is counted
    this.main = this.nodes.some((node) => node.role) ? range(...side.main) : [];
    this.rows = side.edus.map((edu, k) => this.addRow(edu, k));
    for (const leaf of this.trees[0].leaves) this.rows[leaf.start].classList.toggle("satellite", leaf.role === "S");
    for (const k of this.main) this.rows[k].classList.add("main");
    if (this.main.length) element("span", "badge", this.rows[this.main.at(-1)].words.parentNode, "main statement");
    listen(this);
    this.draw();
    this.observer = new ResizeObserver(() => {
      if (this.box.clientWidth !== this.width) requestAnimationFrame(() => this.box.isConnected && this.draw());
    });
    this.observer.observe(this.box);
  }

  addTree(side, mirrored) {
    const nodes = link(side);
    const svg = shape("svg", { class: mirrored ? "mirrored" : "" }, this.box);
    const [inner, leaves] = [true, false].map((wanted) => nodes.filter((node) => node.children.length > 0 === wanted));
    const tree = { nodes, inner, leaves, svg, mirrored, labels: [], meanings: new Map(side.meanings) };
    for (const node of nodes) node.tree = tree;
    return tree;
  }

  addRow(edu, k) {
    const row = element("div", `edu ${!k ? "" : edu.paragraph ? "paragraph" : edu.sentence ? "sentence" : ""}`, this.text);
    row.edu = k;
    element("span", "number", row, k + 1);
    row.words = element("span", "words", element("span", "body", row), edu.text);
    row.more = Object.assign(element("button", "more", row), { tabIndex: -1, title: "Show the hidden EDUs" });
    for (const tree of this.trees.filter((tree) => tree.meanings.size)) {
      tree.labels[k] = Object.assign(element("span", tree === this.trees[0] ? "relation" : "relation gold", row), { tree });
    }
    return row;
  }

  draw() {
    this.width = this.box.clientWidth;
    for (const tree of this.trees) {
      place(tree.nodes, (k) => this.folds.visible(k));
      // Of the nodes that stand on a row, the largest has its relation written there.
      [tree.largest, tree.smallest] = [[], []];
      for (const node of tree.nodes.filter((node) => node.shown)) {
        tree.largest[node.row] ??= node;
        tree.smallest[node.row] = node;
      }
      tree.labels.forEach((label, k) => {
        const { relation = "", parent } = tree.largest[k] ?? {};
        Object.assign(label, { textContent: relation, title: tree.meanings.get(relation) ?? "" });
        label.classList.toggle("other", Boolean(parent?.differs.includes("relation")));
      });
      fitBranches(tree, this.width * (this.trees.length > 1 ? 0.2 : 0.32));
    }
    const hidden = this.rows.map(() => -1);
    for (const leaf of this.folder.leaves) hidden[leaf.row]++;
    this.rows.forEach((row, k) => {
      row.hidden = !this.folds.visible(k);
      Object.assign(row.more, { hidden: hidden[k] < 1, textContent: hidden[k] < 1 ? "" : `+${hidden[k]}` });
    });
    const tops = this.rows.map((row) => row.words.parentNode.offsetTop + 12);
    const height = this.text.offsetHeight;
    for (const tree of this.trees) {
      tree.svg.setAttribute("height", height);
      drawBranches(tree, tops);
    }
    if (this.chosen && !this.chosen.shown) this.choose(null);
    else this.lightChosen();
    this.onDraw();
  }

  // The row that shows this EDU, or behind which it is hidden.
  rowOf(edu) {
    return this.rows[this.folder.leaves[edu].row];
  }

  // Draws new folds, and keeps this EDU where it is on the screen.
  refold(edu, change) {
    const top = () => this.rowOf(edu).getBoundingClientRect().top;
    const before = top();
    change(this.folds);
    this.draw();
    this.scroller.scrollTop += top() - before;
  }

  toggle(node) {
    if (!node.children.length) return;
    this.refold(node.row, (folds) => {
      this.folder = node.tree;
      folds.toggle(node);
    });
    this.goTo(node);
  }

  // The child whose link a node stands for: of an inner node its own, and of an EDU that on its row.
  partOf(node) {
    if (node.children.length) return dependent(node);
    const largest = node.tree.largest[node.row];
    return largest.parent ? largest : node.parent && dependent(node.parent);
  }

  // Lights a node's text and branches. An EDU's whole link is lit faintly.
  light(node, part = node && this.partOf(node)) {
    for (const lit of this.lit) lit.classList.remove("lit", "linked", "part", "current");
    [this.lit, this.current] = [[], [node, part]];
    const mark = (name, elements) => elements.filter(Boolean).forEach((each) => {
      each.classList.add(name);
      this.lit.push(each);
    });
    if (node) {
      const { nodes, labels, largest } = node.tree;
      mark("lit", this.rows.slice(node.start, node.end));
      mark("lit", nodes.slice(node.index + 1, node.last + 1).flatMap((below) => below.strokes));
      if (part) mark("linked", this.rows.slice(part.parent.start, part.parent.end));
      if (part?.parent === node) mark("part", this.rows.slice(part.start, part.end));
      if (part) mark("current", [part.parent.joint, largest[part.row] === part && labels[part.row]]);
    }
    this.onLight(node ? describe(node, part) : "");
  }

  lightChosen() {
    this.light(this.chosen, this.part);
  }

  // A chosen node stays lit when the pointer leaves.
  choose(node, part = node && this.partOf(node)) {
    Object.assign(this, { chosen: node, part });
    this.lightChosen();
    this.onChoose(this, node);
  }

  // Unfolds no more than it takes to show these nodes.
  reveal(nodes) {
    const hidden = nodes.filter((node) => !node.shown);
    if (!hidden.length) return;
    this.refold(hidden[0].head, (folds) => folds.reveal(hidden.flatMap((node) => node.parent.children.map((child) => child.head))));
  }

  goTo(node, block = "nearest", part = undefined) {
    this.reveal(part ? [node, part] : [node]);
    this.choose(node, part);
    this.rows[node.row].scrollIntoView({ block });
    if (part) this.rows[part.row].scrollIntoView({ block: "nearest" });
  }
}
