// Which EDUs of a panel are hidden. Nothing here touches the page.

class Folds {
  constructor() {
    this.hidden = new Set(); // of the EDUs' keys, which stay the same through edits
    this.pinned = new Set(); // the EDUs that hold a search's matches; they show through any fold
    this.keys = [];
  }

  fit(edus) {
    this.keys = edus.map((edu, k) => edu.key ?? k);
  }

  open(k) {
    return !this.hidden.has(this.keys[k]);
  }

  visible(k) {
    return this.open(k) || this.pinned.has(k);
  }

  reveal(edus) {
    for (const k of edus) this.hidden.delete(this.keys[k]);
  }

  keepOnly(edus) {
    this.hidden = new Set(this.keys);
    this.reveal(edus);
  }

  // Folds a node to one EDU, or unfolds all of it.
  toggle(node) {
    const edus = range(node.start, node.end);
    const open = edus.filter((k) => this.open(k));
    if (open.length < 2) return this.reveal(edus);
    const kept = this.open(node.row) ? node.row : open[0];
    for (const k of open) if (k !== kept) this.hidden.add(this.keys[k]);
  }
}

// The EDUs that remain if each node that lies within one sentence, or one paragraph, is folded.
function headsOfUnits(nodes, edus, unit) {
  const starts = unitStarts(edus, unit);
  return nodes.filter(({ parent }) => !parent || starts[parent.start] !== starts[parent.end - 1]).map((node) => node.head);
}
