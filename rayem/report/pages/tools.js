// The tools above a tree: folding, the gist, the differences from gold, and the least sure nodes.

const unitButtons = [...document.querySelectorAll("[data-unit]")];
const isUnsure = ({ confidence }) => confidence != null && confidence < CORRECTED;

function refreshTools() {
  const [doc, view] = [documents[shown], views[shown]];
  for (const button of unitButtons) {
    button.disabled = button.dataset.unit === "paragraph" && !doc.edus.some((edu) => edu.paragraph);
    button.ariaPressed = button.dataset.unit === view.unit;
  }
  $("gist").max = doc.edus.filter((edu) => edu.sentence).length - 1;
  $("gist").value = Math.round(view.gist * $("gist").max);
  $("differences").hidden = $("next").hidden = !doc.differs;
  $("next").disabled = !differences().length;
  $("unsure").hidden = !panels[0].nodes.some(isUnsure);
  $("status").classList.toggle("compared", Boolean(doc.differs));
  countShown();
}

function countShown() {
  const rows = panels[0]?.rows ?? [];
  const text = `${rows.filter((row) => !row.hidden).length} of ${plural(rows.length, "EDU")}`;
  $("amount").textContent = $("gist").ariaValueText = text;
}

// Shows only the EDUs that `kept` gives for each panel. A search's match stays where it is on the
// screen, or else the row at the top does.
function foldAll(state, kept) {
  Object.assign(views[shown], state);
  const [place, [match] = []] = [currentPlace(), finder.matches[finder.current]];
  const held = match && onScreen(match.mark);
  for (const panel of panels.toReversed()) {
    panel.refold(held && panel === panels[0] ? match.edu : 0, (folds) => {
      panel.folder = panel.trees[0];
      folds.keepOnly(kept(panel));
    });
  }
  if (!held) returnTo({ ...place, chosen: null });
  else if (!onScreen(match.mark)) scrollToMatch(match.mark);
  refreshTools();
}

function foldUnits(unit) {
  foldAll({ unit, gist: 1 }, ({ nodes, side }) => (unit === "edu" ? side.edus.keys() : headsOfUnits(nodes, side.edus, unit)));
}

function slide() {
  const gist = $("gist").value / Math.max($("gist").max, 1);
  foldAll({ unit: gist === 1 ? "edu" : null, gist }, ({ nodes, side }) => {
    const sentences = gistOrder(nodes, side);
    return sentences.slice(0, 1 + Math.round(gist * (sentences.length - 1))).flat();
  });
}

// In the text's order. A node that both trees have is listed once, on the predicted side.
function differences() {
  const found = panels.flatMap((panel) => panel.trees.flatMap((tree) => tree.inner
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

// Goes on from the node that it showed last, also if that one has since been corrected or removed.
function nextUnsure(direction) {
  const view = views[shown];
  const order = (a, b) => direction * (a.confidence - b.confidence || a.key - b.key);
  const ranked = panels[0].nodes.filter(isUnsure).sort(order);
  const node = ranked.find((node) => view.unsure && order(node, view.unsure) > 0) ?? ranked[0];
  if (!node) return say("No node is left that a model was unsure of.");
  view.unsure = { confidence: node.confidence, key: node.key };
  panels[0].goTo(node, "center", dependent(node));
}

for (const button of unitButtons) button.onclick = () => foldUnits(button.dataset.unit);
$("more").onclick = () => ($("more").ariaExpanded = $("more").ariaExpanded !== "true");
$("gist").oninput = slide;
$("next").onclick = () => nextDifference(1);
$("unsure").onclick = () => nextUnsure(1);
