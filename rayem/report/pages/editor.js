// The tools that correct the tree that is shown, and undoing.

const KNOWN = new Map(relations.map(([name, relationClass, meaning, offered]) => [name, { relationClass, meaning, offered }]));

let carried = null; // the node that is being moved

for (const doc of documents) Object.assign(doc, { undo: [], saved: doc.nodes });

const ownMeanings = new Map(documents.flatMap((doc) => doc.meanings));
const meaningOf = (name) => ownMeanings.get(name) ?? KNOWN.get(name.toLowerCase())?.meaning ?? "";
const relationOf = (part) => (part.role === "S" ? part.relation : part.relation || relationAt(part.parent));
const isOnlyNucleus = (node) => node.role === "N" && nucleiOf(node.parent).length === 1;

// The two sides of the chosen link, in the text's order.
function sidesOf(part) {
  const other = firstNucleus(part.parent.children.filter((child) => child !== part));
  return [part, other].sort((a, b) => a.start - b.start);
}

// The places at which an EDU can be split: before each word but the first.
function wordStarts(text) {
  const words = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)];
  const opens = ({ index, segment, isWordLike }) => segment.trim() && (isWordLike || /\s/.test(text[index - 1]) || /[\p{Ps}\p{Pi}\p{Pd}]/u.test(segment));
  return words.filter((word) => text.slice(0, word.index).trim() && opens(word)).map((word) => word.index);
}

// Enables the tools that fit the chosen node, and shows what they would change.
function refreshEditor() {
  const [doc, { chosen, part, rows }] = [documents[shown], panels[0]];
  const edu = chosen && !chosen.children.length && doc.edus[chosen.start];
  $("edit").hidden = Boolean(doc.gold);
  $("editor").hidden = Boolean(doc.gold) || $("edit").ariaPressed !== "true";
  for (const id of ["relation", "first", "second", "equal"]) $(id).disabled = !part;
  $("named").textContent = !part ? "Relation" : relationOf(part) || "Name the relation";
  ["first", "second"].forEach((id, k) => {
    const side = part && sidesOf(part)[k];
    Object.assign($(id), { textContent: side ? numbers(side) : "–", ariaPressed: Boolean(side && isOnlyNucleus(side)) });
  });
  $("equal").ariaPressed = Boolean(part?.parent.children.every((child) => child.role === "N"));
  $("wider").disabled = !chosen?.parent;
  Object.assign($("move"), { disabled: !carried && !chosen?.parent, ariaPressed: Boolean(carried) });
  $("move").firstChild.textContent = !carried ? "Move" : chosen && chosen !== carried ? "Put here" : "Cancel";
  for (const row of rows) row.classList.toggle("carried", Boolean(carried) && carried.start <= row.edu && row.edu < carried.end);
  $("split").disabled = !edu || !wordStarts(edu.text).length;
  $("join").disabled = !edu || !canJoin(edu, doc.edus[chosen.end]);
  $("undo").disabled = !doc.undo.length;
  $("keep").disabled = isCorrected(doc);
  refreshSaving();
}

// `change` gets the draft's nodes. It may return the node to choose afterwards.
function edit(change) {
  const [doc, { chosen, part }] = [documents[shown], panels[0]];
  const nodes = draftOf(doc);
  const next = change(nodes);
  const [fields, names] = fieldsOf(nodes[0]);
  const { edus, main, meanings } = doc;
  doc.undo.push([{ edus, nodes: doc.nodes, main, meanings }, chosen?.index, part?.index]);
  fields.meanings = [...names].map((name) => [name, meaningOf(name)]);
  if (next) redraw(fields, next.index);
  else redraw(fields, chosen?.index, part?.index);
}

// The folds and the place stay as they are.
function redraw(fields, chosenIndex, partIndex) {
  const doc = Object.assign(documents[shown], fields);
  const [folds] = views[shown].folds;
  folds.fit(doc.edus);
  if (!doc.edus.some((_, k) => folds.open(k))) folds.reveal([doc.main[0]]);
  show(shown);
  const [panel] = panels;
  const [node, part] = [panel.nodes[chosenIndex], panel.nodes[partIndex]];
  if (node) {
    panel.reveal([node]);
    // An EDU stands for the link that it stood for before, so that a change can be followed by another.
    panel.choose(node, part && isOnlyNucleus(part) ? dependent(part.parent) : part);
    if (!panel.rows.slice(node.start, node.end).some((row) => !row.hidden && onScreen(row))) panel.goTo(node);
  }
  focusTree();
}

function pickRelation() {
  const { part } = panels[0];
  const used = documents.flatMap((doc) => doc.meanings.map(([name]) => name));
  const names = [...new Set([...[...KNOWN.keys()].filter((name) => KNOWN.get(name).offered), ...used])].sort();
  const option = (name) => ({ label: name, detail: meaningOf(name), value: name, current: name === relationOf(part) });
  const choices = (typed) => {
    if (!typed) return [{ label: "No name", value: "" }, ...names.map(option)];
    const lower = typed.toLowerCase();
    const found = names.filter((name) => name !== typed && name.toLowerCase().includes(lower)).map(option);
    if (["span", "unlabeled"].includes(lower)) return found; // In files, these two stand for no relation.
    if (KNOWN.has(lower) || names.includes(typed)) return [option(typed), ...found];
    return [...found, { label: typed, detail: "a name of your own", value: typed }];
  };
  pick($("relation"), "Choose a relation, or type one", choices, (name) => edit((nodes) => setRelation(nodes[part.index], name)));
}

function pickSplit() {
  const { chosen } = panels[0];
  const { text } = documents[shown].edus[chosen.start];
  const choices = (typed) => wordStarts(text)
    .filter((at) => plain(text.slice(at, at + 200)).startsWith(plain(typed)))
    .map((at) => ({ label: `${at > 24 ? "…" : ""}${text.slice(Math.max(at - 24, 0), at)} ┃ ${text.slice(at, at + 24)}`, value: at }));
  pick($("split"), "Split before which word?", choices, (at) => edit((nodes) => split(nodes[chosen.index], at)));
}

function makeNucleus(node) {
  edit((nodes) => setNuclei(nodes[node.parent.index], (child) => child.index === node.index));
}

// Of several nuclei, that which holds a chosen EDU becomes the only one; else the other side does.
function swapNucleus() {
  const { part, chosen } = panels[0];
  const holder = part.parent.children.find((child) => child.start <= chosen.start && chosen.end <= child.end);
  makeNucleus(holder && !isOnlyNucleus(holder) ? holder : part);
}

function cancelMove() {
  carried = null;
  refreshEditor();
  panels[0].lightChosen();
}

function carryOrPut() {
  const [node, target] = [carried, panels[0].chosen];
  if (!node) {
    carried = target;
    refreshEditor();
    say(`Choose the part that ${edusOf(target)} should hang on, and then “Put here”. Esc cancels.`);
  } else if (!target || target === node) cancelMove();
  else if (canMove(node, target)) edit((nodes) => move(nodes[node.index], nodes[target.index]));
  else say(`${edusOf(node)} can hang only on a part that is next to it in the text. Choose another, or press Esc.`);
}

$("edit").onclick = () => {
  $("edit").ariaPressed = $("edit").ariaPressed !== "true";
  cancelMove();
  if (!$("editor").hidden && !panels[0].chosen) say("Choose an EDU, a relation or a node to correct.");
  focusTree();
};
$("relation").onclick = pickRelation;
$("first").onclick = () => makeNucleus(sidesOf(panels[0].part)[0]);
$("second").onclick = () => makeNucleus(sidesOf(panels[0].part)[1]);
$("equal").onclick = () => edit((nodes) => setNuclei(nodes[panels[0].part.parent.index], () => true));
$("wider").onclick = () => panels[0].choose(panels[0].chosen.parent);
$("move").onclick = carryOrPut;
$("split").onclick = pickSplit;
$("join").onclick = () => edit((nodes) => {
  const leaf = nodes[panels[0].chosen.index];
  return join(leaf, nodes.find((node) => node.start === leaf.end && !node.children.length));
});
$("undo").onclick = () => redraw(...documents[shown].undo.pop());
$("keep").onclick = () => edit(() => {});
