// The list of documents, the document that is shown, and the page's address.

const $ = (id) => document.getElementById(id);
const hint = $("status").textContent;
const say = (text) => ($("status").textContent = text || hint);
const textOf = (edus) => edus.map((edu, k) => (k && (edu.gap || edu.paragraph) ? " " : "") + edu.text).join("");

// What the reader has done to each document's view. It is still so when they come back to it.
const views = documents.map(() => ({ folds: [new Folds(), new Folds()], unit: "edu", gist: 1, place: null }));
let panels = [];
let shown = -1;

const entries = documents.map((doc, index) => {
  const entry = element("button", "", $("list"));
  element("bdi", "id", entry, doc.id);
  entry.figure = element("span", "figure", entry);
  element("bdi", "opening", entry, textOf(doc.edus.slice(0, 3)).slice(0, 120));
  entry.onclick = () => visit(index);
  return entry;
});

const activePanel = () => panels.find((panel) => panel.chosen) ?? panels[0];
const focusTree = () => activePanel()?.box.focus({ preventScroll: true });

// The address is #doc=ID, with node=FIRST-LAST for a chosen node, or gold=FIRST-LAST for a gold one.
function address() {
  const { id } = documents[shown];
  const node = activePanel().chosen;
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
  const [panel, tree] = place.has("gold") ? [panels.at(-1), panels.at(-1).trees.at(-1)] : [panels[0], panels[0].trees[0]];
  const node = tree.nodes.find((n) => `${n.start + 1}-${n.end}` === (place.get("gold") ?? place.get("node")));
  if (node) panel.goTo(node, "center");
  focusTree();
}

// Shows a document as a step that Back undoes.
function visit(index) {
  if (index !== shown) {
    show(index);
    history.pushState(null, "", address());
    if (finder.wanted) goToMatch(0);
  }
  focusTree();
}

// The next document in the list that a search has not hidden.
function neighbour(direction) {
  let index = shown + direction;
  while (entries[index]?.hidden) index += direction;
  return entries[index] ? index : null;
}

// Where the reader is: the first row on the screen, how far down it stands, and the chosen node.
function currentPlace() {
  const { top } = $("stage").getBoundingClientRect();
  const rows = panels[0].rows;
  const row = rows.find((row) => !row.hidden && row.getBoundingClientRect().bottom > top) ?? panels[0].rowOf(rows.length - 1);
  return { edu: row.edu, offset: $("stage").scrollTop ? row.getBoundingClientRect().top - top : null, chosen: panels[0].chosen };
}

function returnTo({ edu, offset, chosen }) {
  const [panel] = panels;
  const row = panel.rowOf(Math.min(edu, panel.rows.length - 1));
  const top = row.getBoundingClientRect().top - $("stage").getBoundingClientRect().top;
  $("stage").scrollTop = offset === null ? 0 : $("stage").scrollTop + top - offset;
  const same = (node) => node.shown && node.start === chosen.start && node.end === chosen.end;
  const node = chosen && panel.trees[+(chosen.tree.name === "Gold")].nodes.find(same);
  if (node) {
    Object.assign(panel, { chosen: node, part: panel.partOf(node) });
    panel.lightChosen();
  }
}

function addPanel(side, gold, labels) {
  const holder = element("div", "", $("panels"));
  const sides = Object.assign(element("div", "sides", holder), { dir: side.rtl ? "rtl" : "ltr" });
  for (const label of labels) element("span", "", sides, label);
  const folds = views[shown].folds[panels.length];
  folds.pinned = new Set();
  panels.push(new Panel(holder, side, {
    gold,
    folds,
    onLight: say,
    onDraw: countShown,
    clickFolds: () => $("editor").hidden,
    onChoose: (panel, node) => {
      for (const other of panels) if (node && other !== panel) other.light((other.chosen = null));
      panel.lightChosen();
      history.replaceState(null, "", address());
      refreshEditor();
    },
  }));
}

// Draws a document, or draws it anew after an edit, with its folds and at its place.
function show(index) {
  const doc = documents[index];
  if (panels.length) views[shown].place = currentPlace();
  entries.forEach((entry, k) => (entry.ariaCurrent = k === index ? "true" : null));
  entries[index].scrollIntoView({ block: "nearest", inline: "nearest" });
  shown = index;
  carried = null;
  for (const panel of panels) panel.observer.disconnect();
  panels = [];
  $("panels").replaceChildren();
  if (!doc.gold) addPanel(doc, null, []);
  else if (doc.gold.sameEdus) addPanel(doc, doc.gold, ["Predicted", "Gold"]);
  else {
    addPanel(doc, null, ["Predicted"]);
    addPanel(doc.gold, null, ["Gold, with its own EDUs"]);
  }
  if (doc.differs) {
    const [predicted, gold] = panels.flatMap((panel) => panel.trees);
    Object.assign(predicted, { name: "Predicted", other: gold });
    Object.assign(gold, { name: "Gold", other: predicted });
  }
  introduce(doc, panels[0]);
  refreshTools();
  markShown();
  returnTo(views[index].place ?? { edu: 0, offset: null });
  refreshEditor();
}

// The document's name, its figures, its main statement and its relations' meanings.
function introduce(doc, panel) {
  const [sentences, paragraphs] = ["markedSentence", "paragraph"].map((unit) => doc.edus.filter((edu) => edu[unit]).length);
  $("missing").hidden = true;
  $("name").textContent = doc.id;
  $("facts").textContent = [
    plural(doc.edus.length, "EDU"),
    sentences && plural(sentences, "sentence"),
    paragraphs && plural(paragraphs, "paragraph"),
    ...Object.entries(doc.f1 ?? {}).map(([name, f1]) => `${name} F1 ${f1.toFixed(1)}`),
    !doc.gold && documents.some((other) => other.gold) && "no gold tree",
    doc.problem,
  ].filter(Boolean).join(" · ");
  $("main").hidden = !panel.main.length;
  $("statement").textContent = textOf(panel.main.map((k) => doc.edus[k]));
  $("statement").onclick = () => {
    panel.refold(panel.main[0], (folds) => folds.reveal(panel.main));
    const whole = panel.nodes.find(({ start, end }) => doc.main[0] <= start && end <= doc.main[1]);
    panel.goTo(whole, "center");
  };
  const meanings = new Map([...doc.meanings, ...(doc.gold?.meanings ?? [])].filter(([, meaning]) => meaning).sort());
  $("relations").hidden = !meanings.size;
  $("meanings").replaceChildren();
  for (const [name, meaning] of meanings) {
    const line = element("div", "", $("meanings"));
    element("dt", "", line, name);
    element("dd", "", line, meaning);
  }
}

$("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
};
history.scrollRestoration = "manual";
