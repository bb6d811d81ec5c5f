// Says in words what a node is, and how its parts are joined.

const CORRECTED = 1; // the confidence of a node that a person has set; a model gives at most 0.99
const ROLES = { N: "nucleus", S: "satellite" };

const plural = (count, noun, ending = "s") => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : ending}`;
const numbers = ({ start, end }) => (end - start > 1 ? `${start + 1}–${end}` : `${end}`);
const edusOf = (node) => `${node.children.length ? "EDUs" : "EDU"} ${numbers(node)}`;

// As in "3–4 nucleus, 5 satellite (causal-cause)". Of a long list, only the parts near `part` are named.
function joining(part) {
  const { children } = part.parent;
  const first = Math.max(children.indexOf(part) - 2, 0);
  const named = children.slice(first, first + 4);
  const parts = named.map((child) => [numbers(child), ROLES[child.role], child.relation && `(${child.relation})`].filter(Boolean).join(" "));
  return parts.join(", ") + (named.length < children.length ? ` and ${children.length - named.length} more` : "");
}

// `part` is the child whose link is meant: one of the node's own or, for an EDU, the one on its row.
function describe(node, part) {
  if (!part) return edusOf(node);
  const { parent } = part;
  const { name, other, meanings } = node.tree;
  const { confidence, differs } = parent;
  const heading = [
    parent === node ? edusOf(node) : `${edusOf(node)}, in ${edusOf(parent)}`,
    confidence === CORRECTED ? "corrected" : confidence != null && `${Math.round(100 * confidence)}% sure`,
    differs.length && differs[0] !== "span" && `another ${differs.join(" and ").replace("nuclearity", "nucleus")}`,
    node.folded && "folded",
  ].filter(Boolean).join(" · ");
  if (!other) {
    const meaning = meanings.get(part.relation);
    return `${heading}\n${joining(part)}${meaning ? `: ${numbers(part)} ${meaning}` : ""}`;
  }
  const rival = other.inner[parent.rival];
  const theirs = [
    differs[0] === "span" && (rival ? "no such span; at this cut it has" : "no such span"),
    rival && joining(rival.children.find((child) => child.head === part.head) ?? dependent(rival)),
  ].filter(Boolean).join(" ");
  return `${heading}\n${name}: ${joining(part)}\n${other.name}: ${theirs}`;
}
