// A document's tree as a line of JSONL. Each field that no edit changes is written as it was read.

const UNSAFE = /[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g; // rayem writes these as escapes

function jsonl(doc) {
  const fields = new Map(doc.row);
  for (const [name, value] of Object.entries(treeFields(doc))) {
    if (value) fields.set(name, JSON.stringify(value));
  }
  const line = [...fields].map(([name, value]) => `${JSON.stringify(name)}: ${value}`).join(", ");
  return `{${line.replace(UNSAFE, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`)}}\n`;
}

// A field that the tree does not have is false. A relation with no name is "".
function treeFields(doc) {
  const { edus } = doc;
  const inner = link(doc).filter((node) => node.children.length);
  const anyChild = (field) => inner.some((node) => node.children.some((child) => child[field]));
  const opening = (unit) => [...edus.keys()].filter((k) => edus[k][unit]);
  const names = anyChild("relation") && inner.map((node) => {
    const nuclei = nucleiOf(node);
    return node.children.map((child) => child.relation || (nuclei.length === 1 && child === nuclei[0] ? "span" : ""));
  });
  const classes = doc.classes && new Map(doc.classes);
  const classOf = (name) => classes.get(name) ?? KNOWN.get(name.toLowerCase())?.relationClass ?? name;
  const gaps = edus.slice(1).map((edu) => edu.gap);
  const usual = (gap, k) => (edus[k + 1].paragraph ? "\n\n" : " ").startsWith(gap);
  return {
    edus: edus.map(({ text, start, end, title }) => ({ text, start, end, title: title && true })),
    sentences: opening("markedSentence"),
    paragraphs: opening("paragraph"),
    spans: inner.map((node) => [node.start, node.end]),
    nuclearity: anyChild("role") && inner.map((node) => node.children.map((child) => child.role || "N").join("")),
    relations: names && classes ? names.map((row) => row.map(classOf)) : names,
    fine_relations: classes && names,
    confidence: inner.length > 0 && inner.every((node) => node.confidence != null) && inner.map((node) => node.confidence),
    gaps: (doc.hasGaps || !gaps.every(usual)) && gaps,
  };
}
