// A document's tree as .rs3, in the shape that `rayem convert` writes.

// What XML cannot hold is written as a reference in the text, which rayem reads back.
const RESERVED = /[\0-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]|&(?=#[0-9]{1,5};)/g;

function rs3(doc) {
  const xml = document.implementation.createDocument(null, "rst");
  const add = (parent, tag, attributes = {}) => {
    const made = xml.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    parent.append(made, "\n");
    return made;
  };
  const escaped = (text) => text.replace(RESERVED, (character) => `&#${character.charCodeAt(0)};`);
  const header = add(add(xml.documentElement, "header"), "relations");
  const body = add(xml.documentElement, "body");
  const segments = doc.edus.map(({ text }, k) => Object.assign(add(body, "segment", { id: k + 1 }), { textContent: escaped(text) }));
  const group = (type) => add(body, "group", { id: body.childElementCount + 1, type });
  const declared = new Set();
  const attach = (child, parent, relation, type) => {
    const name = escaped(relation || "unlabeled");
    if (type && !declared.has(`${type} ${name}`)) add(header, "rel", { name, type });
    declared.add(`${type} ${name}`);
    child.setAttribute("parent", parent.getAttribute("id"));
    child.setAttribute("relname", name);
    return parent;
  };
  for (const node of link(doc).toReversed()) {
    const nuclei = nucleiOf(node);
    const satellites = node.children.filter((child) => !nuclei.includes(child));
    let top = nuclei.length > 1 ? group("multinuc") : (nuclei[0]?.made ?? segments[node.start]);
    if (nuclei.length > 1) for (const nucleus of nuclei) attach(nucleus.made, top, nucleus.relation, "multinuc");
    if (satellites.length) {
      // On a multinuclear group, a satellite could pass for a member.
      if (top.getAttribute("type") === "multinuc") top = attach(top, group("span"), "span");
      for (const satellite of satellites) attach(satellite.made, top, satellite.relation, "rst");
      top = attach(top, group("span"), "span");
    }
    node.made = top;
  }
  return `${new XMLSerializer().serializeToString(xml)}\n`;
}
