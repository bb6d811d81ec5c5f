// The list of documents, its search, and the keys that work everywhere on the page.

const $ = (id) => document.getElementById(id);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const plain = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
const tools = [...document.querySelectorAll(".tools button")];
const hint = $("status").textContent;
let panels = [];
let shown = 0;

const entries = documents.map((doc, index) => {
  const entry = element("button", "", $("list"));
  element("bdi", "id", entry, doc.id);
  element("span", "figure", entry, doc.f1 == null ? doc.edus.length : `F1 ${doc.f1.toFixed(0)}`);
  element("bdi", "opening", entry, doc.edus.slice(0, 3).join(" ").slice(0, 120));
  entry.onclick = () => show(index);
  return entry;
});

function addPanel(side, gold, labels) {
  const holder = element("div", "", $("stage"));
  const sides = element("div", "sides", holder);
  sides.dir = side.rtl ? "rtl" : "ltr";
  for (const label of labels) element("span", "", sides, label);
  panels.push(new Panel(holder, side, gold, (text) => ($("status").textContent = text)));
}

function show(index) {
  const doc = documents[index];
  entries[shown].ariaCurrent = null;
  entries[index].ariaCurrent = "true";
  entries[index].scrollIntoView({ block: "nearest" });
  shown = index;
  $("name").textContent = doc.id;
  $("facts").textContent = [
    plural(doc.edus.length, "EDU"),
    doc.sentences.length && plural(doc.sentences.length, "sentence"),
    doc.paragraphs.length && plural(doc.paragraphs.length, "paragraph"),
    doc.f1 != null && `span F1 ${doc.f1.toFixed(1)}`,
    !doc.gold && documents.some((other) => other.gold) && "no gold tree",
    doc.problem,
  ].filter(Boolean).join(" · ");
  $("differs").hidden = !doc.differs;
  $("status").textContent = hint;
  for (const panel of panels) panel.observer.disconnect();
  panels = [];
  $("stage").replaceChildren();
  if (!doc.gold) addPanel(doc, null, []);
  else if (doc.gold.sameEdus) addPanel(doc, doc.gold, ["Predicted", "Gold"]);
  else {
    addPanel(doc, null, ["Predicted"]);
    addPanel(doc.gold, null, ["Gold, with its own EDUs"]);
  }
  $("stage").scrollTop = 0;
  for (const tool of tools) tool.disabled = !doc[tool.dataset.unit].length;
  press(tools[0]);
  panels[0].box.focus({ preventScroll: true });
}

function press(chosen) {
  for (const tool of tools) tool.ariaPressed = tool === chosen;
  for (const panel of panels) panel.foldTo(chosen.dataset.unit);
}

function search() {
  const query = plain($("search").value).trim();
  documents.forEach((doc, k) => {
    // EDUs are joined both ways, since some scripts put no space between them.
    if (query) doc.plain ??= [doc.id, doc.edus.join(" "), doc.edus.join("")].map(plain);
    entries[k].hidden = Boolean(query) && !doc.plain.some((text) => text.includes(query));
  });
  const found = entries.filter((entry) => !entry.hidden).length;
  $("count").textContent = (query ? `${found} of ` : "") + plural(documents.length, "document");
}

function step(direction) {
  let index = shown + direction;
  while (entries[index]?.hidden) index += direction;
  if (entries[index]) show(index);
}

$("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
};
for (const tool of tools) tool.onclick = () => press(tool);
$("search").oninput = search;
document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const keys = event.target === $("search")
    ? {
        Enter: () => entries.find((entry) => !entry.hidden)?.click(),
        Escape: () => panels[0]?.box.focus({ preventScroll: true }),
      }
    : {
        j: () => step(1),
        k: () => step(-1),
        t: () => $("theme").click(),
        "/": () => $("search").select(),
        ...Object.fromEntries(tools.map((tool, k) => [k + 1, () => tool.click()])),
      };
  if (!keys[event.key]) return;
  event.preventDefault();
  keys[event.key]();
};

search();
if (documents.length) show(0);
