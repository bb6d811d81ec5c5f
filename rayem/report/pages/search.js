// Finds a phrase whatever its case, accents and kind of quotation marks, and marks it in the text.

const UNSPACED_SCRIPT = /[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]/;

// Works letter by letter, so the plain form of a text is that of its letters, joined.
function plain(text) {
  return text.normalize("NFKD").toLowerCase()
    .replace(/[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0640\u0670\u00ad\u200b\u200c]/g, "")
    .replace(/[‘’‚ʼ`]/g, "'").replace(/[“”„«»]/g, '"').replace(/[‐‑–—−]/g, "-")
    .replace(/[ςßøłđı]/g, (letter) => ({ ς: "σ", ß: "ss", ø: "o", ł: "l", đ: "d", ı: "i" })[letter])
    .replace(/[يىكةە]/g, (letter) => ({ ي: "ی", ى: "ی", ك: "ک", ة: "ه", ە: "ه" })[letter])
    .replace(/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16)
    .replace(/\s/g, " ");
}

function pattern(query) {
  const words = plain(query).split(" ").filter(Boolean);
  const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  // Treebanks set clitics and marks apart, as in "does n't". Persian may join two words or part them.
  const loose = (word) => word.split(/(?=n't|(?<!n)'|(?<=n)'(?!t)|[,.;:!?])/).map(literal).join(" ?");
  return words.length ? new RegExp(words.map(loose).join(/\p{sc=Arabic}/u.test(query) ? " *" : " +"), "g") : null;
}

// The document's plain text, spaced as it was written, and where each EDU starts in it.
function searchable(doc) {
  if (doc.searchable?.edus === doc.edus) return doc.searchable;
  const starts = [];
  let text = "";
  doc.edus.forEach((edu, k) => {
    const touching = !edu.gap || [doc.edus[k - 1].text.at(-1), edu.text[0]].every((c) => UNSPACED_SCRIPT.test(c));
    text += edu.paragraph ? "\n" : touching ? "" : " ";
    starts.push(text.length);
    text += plain(edu.text);
  });
  return (doc.searchable = { text, starts, edus: doc.edus });
}

// A document that matches only by its id has one match.
const countMatches = (doc, wanted) => searchable(doc).text.match(wanted)?.length ?? +(plain(doc.id).search(wanted) >= 0);

// Marks the matches in a panel's rows. Each match is returned as its pieces, one for each EDU.
function markMatches(panel, wanted) {
  const { text, starts } = searchable(panel.side);
  const found = wanted ? [...text.matchAll(wanted)] : [];
  const matches = found.map(({ index, 0: words }) => ({ start: index, end: index + words.length, pieces: [] }));
  let next = 0;
  panel.side.edus.forEach(({ text: edu }, k) => {
    const { words } = panel.rows[k];
    let at = starts[k];
    while (matches[next]?.end <= at) next++;
    if (!(matches[next]?.start < (starts[k + 1] ?? Infinity))) {
      if (words.childElementCount) words.textContent = edu;
      return;
    }
    words.replaceChildren();
    let open = null;
    for (const [letter] of edu.matchAll(/.\p{M}*/gsu)) {
      while (matches[next]?.end <= at) next++;
      at += plain(letter).length;
      const match = matches[next]?.start < at ? matches[next] : null;
      if (match && match !== open) match.pieces.push({ edu: k, mark: element("mark", "", words) });
      (match ? words.lastChild : words).append(letter);
      open = match;
    }
    words.normalize();
  });
  return matches.map((match) => match.pieces).filter((pieces) => pieces.length);
}
