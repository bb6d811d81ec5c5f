// The list of documents, the tools above a tree, the page's address, and the keys that work everywhere.

const $ = (id) => document.getElementById(id);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const tools = [...document.querySelectorAll("[data-unit]")];
const hint = $("status").textContent;
let panels = [];
let shown = -1;
let matches = [];
let match = -1;
let beforeSearch = null; // the document to go back to when a search finds nothing

const entries = documents.map((doc, index) => {
  const entry = element("button", "", $("list"));
  element("bdi", "id", entry, doc.id);
  element("span", "figure", entry, doc.f1?.span == null ? doc.edus.length : `F1 ${doc.f1.span.toFixed(0)}`);
  element("bdi", "opening", entry, doc.edus.slice(0, 3).join(" ").slice(0, 120));
  entry.onclick = () => visit(index);
  return entry;
});

// The address is #doc=ID, with node=FIRST-LAST for a chosen node, or gold=FIRST-LAST for a gold one.
function address(node) {
  const { id } = documents[shown];
  const place = new URLSearchParams({ doc: id });
  if (documents.findIndex((doc) => doc.id === id) !== shown) place.set("number", shown + 1);
  if (node) place.set(node.tree === panels[0].trees[0] ? "node" : "gold", `${node.start + 1}-${node.end}`);
  return `#${place}`;
}

function followAddress() {
  const place = new URLSearchParams(location.hash.slice(1));
  const named = (doc) => doc?.id === place.get("doc");
  const numbered = place.get("number") - 1;
  show(named(documents[numbered]) ? numbered : Math.max(documents.findIndex(named), 0));
  if (place.has("doc") && !documents.some(named)) {
    $("missing").hidden = false;
    $("missing").textContent = `This page has no document “${place.get("doc")}”, so it shows the first one.`;
    return;
  }
  panels[0].box.focus({ preventScroll: true });
  const [panel, tree] = place.has("gold") ? [panels.at(-1), panels.at(-1).trees.at(-1)] : [panels[0], panels[0].trees[0]];
  const node = tree.nodes.find((n) => `${n.start + 1}-${n.end}` === (place.get("gold") ?? place.get("node")));
  if (node) panel.goTo(node, "center");
}

// Shows a document as a step that Back undoes.
function visit(index) {
  const moved = index !== shown;
  beforeSearch = null;
  show(index);
  if (moved) history.pushState(null, "", address());
  panels[0].box.focus({ preventScroll: true });
}

function addPanel(side, gold, labels) {
  const holder = element("div", "", $("panels"));
  const sides = Object.assign(element("div", "sides", holder), { dir: side.rtl ? "rtl" : "ltr" });
  for (const label of labels) element("span", "", sides, label);
  panels.push(new Panel(holder, side, gold, {
    onLight: (text) => ($("status").textContent = text || hint),
    onChoose: (panel, node) => {
      for (const other of panels) if (other !== panel) other.light((other.chosen = null));
      panel.light(node);
      history.replaceState(null, "", address(node));
      refreshEditor();
    },
    onDraw: countShown,
  }));
}

function countShown() {
  const rows = panels[0]?.rows ?? [];
  const text = `${rows.filter((row) => !row.hidden).length} of ${plural(rows.length, "EDU")}`;
  $("amount").textContent = $("gist").ariaValueText = text;
}

function show(index) {
  const doc = documents[index];
  entries.forEach((entry, k) => (entry.ariaCurrent = k === index ? "true" : null));
  entries[index].scrollIntoView({ block: "nearest", inline: "nearest" });
  shown = index;
  carried = null;
  $("missing").hidden = true;
  $("name").textContent = doc.id;
  $("facts").textContent = [
    plural(doc.edus.length, "EDU"),
    doc.sentences.length && plural(doc.sentences.length, "sentence"),
    doc.paragraphs.length && plural(doc.paragraphs.length, "paragraph"),
    ...Object.entries(doc.f1 ?? {}).map(([name, f1]) => `${name} F1 ${f1.toFixed(1)}`),
    !doc.gold && documents.some((other) => other.gold) && "no gold tree",
    doc.problem,
  ].filter(Boolean).join(" · ");
  $("differences").hidden = $("next").hidden = !doc.differs;
  for (const panel of panels) panel.observer.disconnect();
  panels = [];
  $("panels").replaceChildren();
  if (!doc.gold) addPanel(doc, null, []);
  else if (doc.gold.sameEdus) addPanel(doc, doc.gold, ["Predicted", "Gold"]);
  else {
    addPanel(doc, null, ["Predicted"]);
    addPanel(doc.gold, null, ["Gold, with its own EDUs"]);
  }
  explain(doc, panels[0]);
  for (const tool of tools) tool.disabled = !doc[tool.dataset.unit].length;
  $("gist").max = panels[0].gist.length - 1;
  $("next").disabled = !differences().length;
  $("gist").value = $("gist").max;
  press(tools[0]);
  countShown();
  $("stage").scrollTop = 0;
  markShown();
  refreshEditor();
}

// The main statement and the relations' meanings, above the tree.
function explain(doc, panel) {
  $("main").hidden = !panel.main.length;
  $("statement").textContent = panel.main.map((k, n) => (n && !doc.unspaced.includes(k) ? " " : "") + doc.edus[k]).join("");
  $("statement").onclick = () => panel.goTo(panel.nodes.findLast((n) => n.head === panel.nodes[0].head), "center");
  const meanings = new Map([...doc.meanings, ...(doc.gold?.meanings ?? [])].filter(([, meaning]) => meaning).sort());
  $("relations").hidden = !meanings.size;
  $("meanings").replaceChildren();
  for (const [name, meaning] of meanings) {
    const line = element("div", "", $("meanings"));
    element("dt", "", line, name);
    element("dd", "", line, meaning);
  }
}

function press(chosen) {
  for (const tool of tools) tool.ariaPressed = tool === chosen;
}

function fold(chosen) {
  press(chosen);
  $("gist").value = $("gist").max;
  for (const panel of panels) panel.foldTo(chosen.dataset.unit);
}

function slide() {
  const share = $("gist").value / Math.max($("gist").max, 1);
  press(share === 1 ? tools[0] : null);
  for (const panel of panels) panel.showShare(share);
}

// In the text's order. A node that both trees have is listed once, on the predicted side.
function differences() {
  const found = panels.flatMap((panel) => panel.trees.flatMap((tree) => tree.nodes
    .filter((node) => node.differs[0] && (tree === panels[0].trees[0] || node.differs[0] === "span"))
    .map((node) => ({ panel, node, at: node.head / panel.rows.length }))));
  return found.sort((a, b) => a.at - b.at);
}

function nextDifference(direction) {
  const all = differences();
  const now = all.findIndex(({ panel, node }) => panel.chosen === node);
  const next = all.at((now < 0 ? Math.min(direction, 0) : now + direction) % all.length);
  next?.panel.goTo(next.node, "center");
}

function neighbour(direction) {
  let index = shown + direction;
  while (entries[index]?.hidden) index += direction;
  return entries[index] ? index : null;
}

function markShown() {
  const wanted = pattern($("search").value);
  matches = panels.length ? markMatches(panels[0], wanted) : [];
  if (panels.length) panels[0].pinned = new Set(matches.flat().map(({ edu }) => edu));
  match = -1;
  const listed = entries.filter((entry) => !entry.hidden).length;
  $("count").textContent = (wanted ? `${listed} of ` : "") + plural(documents.length, "document");
  if (matches.length) nextMatch();
}

// After a document's last match comes the first of the next document that has one.
function nextMatch() {
  if (match === matches.length - 1) {
    const index = neighbour(1) ?? entries.findIndex((entry) => !entry.hidden);
    if (index < 0) return;
    if (index !== shown) {
      show(index);
      return history.pushState(null, "", address());
    }
    if (!matches.length) return;
  }
  for (const { mark } of matches[match] ?? []) mark.className = "";
  const pieces = matches[(match = (match + 1) % matches.length)];
  for (const { mark } of pieces) mark.className = "current";
  if (pieces.some(({ edu }) => !panels[0].visible(edu))) panels[0].unfold({ start: pieces[0].edu, end: pieces.at(-1).edu + 1 });
  pieces[0].mark.scrollIntoView({ block: "center" });
}

function search() {
  const wanted = pattern($("search").value);
  documents.forEach((doc, k) => (entries[k].hidden = Boolean(wanted) && !hasMatch(doc, wanted)));
  beforeSearch = wanted ? (beforeSearch ?? shown) : null;
  if (wanted && entries.every((entry) => entry.hidden) && shown !== beforeSearch) {
    show(beforeSearch);
    history.replaceState(null, "", address());
  }
  markShown();
  if (entries[shown]?.hidden) nextMatch();
}

$("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
};
for (const tool of tools) tool.onclick = () => fold(tool);
$("more").onclick = () => ($("more").ariaExpanded = $("more").ariaExpanded !== "true");
$("gist").oninput = slide;
$("next").onclick = () => nextDifference(1);
$("search").oninput = search;
document.onkeydown = (event) => {
  if (event.isComposing) return;
  const correction = editorKey(event);
  if (correction) {
    event.preventDefault();
    return void correction();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("#editor form")) return;
  const keys = event.target === $("search")
    ? { Enter: nextMatch, Escape: () => panels[0]?.box.focus({ preventScroll: true }) }
    : {
        j: () => neighbour(1) !== null && visit(neighbour(1)),
        k: () => neighbour(-1) !== null && visit(neighbour(-1)),
        n: () => nextDifference(1),
        p: () => nextDifference(-1),
        e: () => $("edit").hidden || $("edit").click(),
        u: nextUnsure,
        t: () => $("theme").click(),
        "/": () => $("search").select(),
        ...Object.fromEntries(tools.map((tool, k) => [k + 1, () => tool.click()])),
      };
  if (!keys[event.key]) return;
  event.preventDefault();
  keys[event.key]();
};

history.scrollRestoration = "manual";
