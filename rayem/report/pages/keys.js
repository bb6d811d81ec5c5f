// The keys that work everywhere on the page.

const click = (id) => () => $(id).click();
const visitNeighbour = (direction) => neighbour(direction) !== null && visit(neighbour(direction));

const READING_KEYS = {
  j: () => visitNeighbour(1),
  k: () => visitNeighbour(-1),
  n: () => nextDifference(1),
  p: () => nextDifference(-1),
  u: () => nextUnsure(1),
  U: () => nextUnsure(-1),
  e: () => $("edit").hidden || $("edit").click(),
  t: click("theme"),
  "/": () => $("search").select(),
  ...Object.fromEntries(unitButtons.map((button, k) => [k + 1, () => button.click()])),
};
const EDITING_KEYS = {
  r: click("relation"),
  a: () => $("equal").disabled || swapNucleus(),
  "=": click("equal"),
  x: click("move"),
  s: click("split"),
  "+": click("join"),
  z: click("undo"),
  w: click("save"),
  Escape: cancelMove,
};
const CONTROL_KEYS = { z: click("undo"), s: click("save") };

function actionOf({ key, target, ctrlKey, metaKey, shiftKey }) {
  const editing = !$("editor").hidden;
  const searching = target === $("search");
  if (ctrlKey || metaKey) return editing && !(searching && key === "z") && CONTROL_KEYS[key];
  if (searching) return { Enter: () => nextMatch(shiftKey ? -1 : 1), Escape: focusTree }[key];
  return (editing && EDITING_KEYS[key]) || READING_KEYS[key];
}

document.onkeydown = (event) => {
  if (!panels.length || event.isComposing || event.altKey || event.target.closest("dialog")) return;
  const action = actionOf(event);
  if (action) {
    event.preventDefault();
    action();
  } else if (event.key.startsWith("Arrow") && event.target.matches("body, main button")) {
    focusTree();
    moveByKey(activePanel(), event);
  }
};
