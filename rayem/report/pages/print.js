// On paper, a page break moves rows down but not the one tall drawing beside them. So each panel is
// printed as a stack of short strips, each with a few rows and its own slice of the branches.

const PRINT_WIDTH = 680; // pixels; it fits A4 and US Letter
const STRIP_HEIGHT = 150;

function printStrips(panel) {
  const { box, text, trees } = panel;
  box.style.width = `${PRINT_WIDTH}px`;
  panel.draw();
  const rows = panel.rows.filter((row) => !row.hidden);
  const tops = [...rows.map((row) => row.offsetTop), text.offsetHeight];
  const textWidth = text.getBoundingClientRect().width;
  const strips = document.createElement("div");
  strips.className = "strips";
  for (let first = 0, end = 1; first < rows.length; first = end++) {
    while (end < rows.length && tops[end] - tops[first] < STRIP_HEIGHT) end++;
    const height = tops[end] - tops[first];
    const strip = Object.assign(element("div", box.className, strips), { dir: box.dir });
    strip.style.cssText = `width: ${PRINT_WIDTH}px; height: ${height}px`;
    trees.forEach(({ nodes, svg, width }, k) => {
      const viewBox = `0 ${tops[first]} ${width} ${height}`;
      const slice = shape("svg", { class: svg.getAttribute("class"), width, height, viewBox }, strip);
      const [from, to] = [rows[first], rows[end - 1]].map((row) => row.edu);
      const crossing = nodes.filter(({ shown, row, parent = { row } }) =>
        shown && Math.min(row, parent.row) <= to && Math.max(row, parent.row) >= from);
      const drawn = [...crossing.flatMap((node) => node.strokes), ...crossing.map((node) => node.joint)];
      for (const part of drawn) if (part) slice.append(part.cloneNode(true));
      if (k) return;
      const copy = element("div", "text", strip);
      copy.style.flex = `0 0 ${textWidth}px`;
      copy.append(...rows.slice(first, end).map((row) => row.cloneNode(true)));
    });
  }
  panel.observer.disconnect();
  box.before(strips);
  addEventListener("afterprint", () => {
    strips.remove();
    box.style.width = "";
    panel.draw();
    panel.observer.observe(box);
  }, { once: true });
}

addEventListener("beforeprint", () => {
  if (document.querySelector(".strips")) return;
  document.querySelectorAll(".panel").forEach((box) => printStrips(box.panel));
});
