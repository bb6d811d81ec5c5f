// What the mouse, a finger and the arrow keys do in a panel.

const REACH = { mouse: 10, touch: 22 }; // pixels from a joint

function listen(panel) {
  const { box } = panel;
  let press = null; // A browser moves a tap's click to what it takes for the target, but not the press.
  box.onpointerdown = (event) => (press = event);
  box.onpointerleave = () => panel.lightChosen();
  box.onpointermove = (event) => {
    if (event.pointerType === "touch") return;
    const [node, part] = pointedAt(panel, event, event.target) ?? [panel.chosen, panel.part];
    if (node !== panel.current[0] || part !== panel.current[1]) panel.light(node, part);
  };
  box.onclick = (event) => {
    const row = event.target.closest(".edu");
    const [node, part] = pointedAt(panel, press ?? event, event.target) ?? [];
    press = null;
    if (event.target === row?.more) {
      const hidden = panel.folder.leaves.filter((leaf) => leaf.row === row.edu);
      panel.refold(row.edu, (folds) => folds.reveal(hidden.map((leaf) => leaf.start)));
    } else if (node && !row && (panel.clickFolds() || event.detail === 2)) panel.toggle(node);
    else if (node) panel.choose(node, part);
    else if (row) panel.choose(panel.trees[0].smallest[row.edu]);
  };
  box.onkeydown = (event) => moveByKey(panel, event);
}

// The node of the joint or the relation at this point, and its part. Joints can overlap, so the
// nearest one counts, and not the one that is drawn on top.
function pointedAt(panel, point, target) {
  const row = target.closest(".edu");
  if (row) {
    const part = target.textContent && target.tree?.largest[row.edu];
    return part ? [part.parent, part] : null;
  }
  const node = panel.trees.map((tree) => jointAt(tree, point, REACH[point.pointerType] ?? REACH.mouse)).find(Boolean);
  return node ? [node, dependent(node)] : null;
}

function moveByKey(panel, event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const node = panel.chosen ?? panel.current[0];
  const { nodes, mirrored } = node?.tree ?? panel.trees[0];
  const [out, into] = mirrored ? ["Right", "Left"] : ["Left", "Right"];
  const moves = {
    ArrowDown: () => nodes.find((n) => n.shown && n.index > node.index),
    ArrowUp: () => nodes.findLast((n) => n.shown && n.index < node.index),
    [`Arrow${out}`]: () => node.parent,
    [`Arrow${into}`]: () => (node.folded ? panel.toggle(node) : node.children.find((n) => n.shown)),
    Home: () => nodes[0],
    g: () => panel.trees.find((tree) => tree !== node.tree)?.nodes[0],
    Enter: () => panel.toggle(node),
    " ": () => panel.toggle(node),
  };
  if (!moves[event.key]) return;
  event.preventDefault();
  panel.goTo((node ? moves[event.key]() : nodes[0]) ?? node);
}
