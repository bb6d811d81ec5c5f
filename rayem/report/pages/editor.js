// The tools that correct the tree that is shown: their buttons and keys, undoing, and saving.

let carried = null; // the index of the node that is being moved

const chosen = () => panels[0]?.chosen;
const say = (text) => ($("status").textContent = text);
const unsaved = (doc) => doc.undo && doc.nodes !== doc.saved;

function setEditing(on) {
  $("edit").ariaPressed = on;
  $("editor").hidden = !on;
  carried = null;
  panels[0].box.focus({ preventScroll: true });
  refreshEditor();
}

// Enables the tools that fit the chosen node.
function refreshEditor() {
  const [doc, node] = [documents[shown], chosen()];
  const leaf = node && !node.children.length;
  $("edit").hidden = Boolean(doc.gold);
  if (doc.gold) $("editor").hidden = true;
  $("unsure").hidden = !panels[0].nodes.some((each) => each.confidence != null);
  for (const id of ["relation", "nucleus", "equal"]) $(id).disabled = !node?.parent;
  $("move").disabled = !node || (carried === null && !node.parent);
  $("move").firstChild.textContent = carried === null ? "Move " : "Hang it here ";
  $("join").disabled = !leaf || node.end === doc.edus.length;
  $("undo").disabled = !doc.undo?.length;
  $("save").classList.toggle("due", Boolean(unsaved(doc)));
  $("relation").value = node?.parent ? node.relation || relationAt(node.parent) : "";
  const text = leaf ? doc.edus[node.start] : "";
  const places = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)].filter((word) => word.index && word.segment.trim());
  $("place").replaceChildren(...places.map(({ index }) => new Option(`${text.slice(Math.max(index - 18, 0), index)} | ${text.slice(index, index + 18)}`, index)));
  $("place").disabled = $("split").disabled = !places.length;
}

// `change` gets the draft's nodes, and returns the node to choose afterwards.
function edit(change) {
  const doc = documents[shown];
  const nodes = draftOf(doc);
  const changed = change(nodes[chosen().index], nodes);
  const [fields, ordered] = fieldsOf(nodes[0]);
  doc.saved ??= doc.nodes;
  (doc.undo ??= []).push([Object.fromEntries(Object.keys(fields).map((key) => [key, doc[key]])), chosen().index]);
  redraw(fields, ordered.indexOf(changed));
}

function redraw(fields, index) {
  const { scrollTop } = $("stage");
  Object.assign(documents[shown], fields);
  show(shown);
  $("stage").scrollTop = scrollTop;
  panels[0].box.focus({ preventScroll: true });
  panels[0].goTo(panels[0].nodes[index]);
}

function carryOrHang() {
  if (carried === null) {
    carried = chosen().index;
    refreshEditor();
    return say("Choose the node that it should hang on, and press x again. Esc cancels.");
  }
  const from = carried;
  if (canMove(panels[0].nodes[from], chosen())) return edit((target, nodes) => move(nodes[from], target));
  say("It can hang only on a part that is next to it in the text. Choose another, or press Esc.");
}

function nextUnsure() {
  const ranked = panels[0].nodes.filter((node) => node.confidence != null).sort((a, b) => a.confidence - b.confidence);
  if (ranked.length) panels[0].goTo(ranked[(ranked.indexOf(chosen()) + 1) % ranked.length], "center");
  panels[0].box.focus({ preventScroll: true });
}

function save() {
  const doc = documents[shown];
  const href = URL.createObjectURL(new Blob([rs3(doc)], { type: "application/xml" }));
  Object.assign(document.createElement("a"), { href, download: `${doc.id}.rs3` }).click();
  doc.saved = doc.nodes;
  refreshEditor();
}

const submitted = (change) => (event) => {
  event.preventDefault();
  edit(change);
};
$("edit").onclick = () => setEditing($("editor").hidden);
$("unsure").onclick = nextUnsure;
$("relation").form.onsubmit = submitted((node) => setRelation(node, $("relation").value.trim()));
$("place").form.onsubmit = submitted((leaf) => split(leaf, Number($("place").value)));
$("nucleus").onclick = () => edit(makeNucleus);
$("equal").onclick = () => edit(makeEqual);
$("move").onclick = carryOrHang;
$("join").onclick = () => edit((leaf, nodes) => join(leaf, nodes.find((node) => node.start === leaf.end && !node.children.length)));
$("undo").onclick = () => redraw(...documents[shown].undo.pop());
$("save").onclick = save;

function editorKey(event) {
  const typing = event.target.closest("#editor input, #editor select");
  if (event.key === "Escape" && (typing || carried !== null)) return () => setEditing(true);
  if (event.key === "Enter" && event.target === $("place")) return () => $("split").click();
  if (typing || event.target === $("search") || $("editor").hidden || event.altKey) return null;
  const buttons = event.ctrlKey || event.metaKey ? { z: "undo", s: "save" } : { a: "nucleus", "=": "equal", x: "move", "+": "join", z: "undo", w: "save" };
  const fields = event.ctrlKey || event.metaKey ? {} : { r: () => $("relation").select(), s: () => $("place").focus() };
  return buttons[event.key] ? () => $(buttons[event.key]).click() : fields[event.key];
}

onbeforeunload = (event) => {
  if (documents.some(unsaved)) event.preventDefault();
};
