// The search box: it counts the matches, and takes the reader to them and back.

const finder = {
  query: "",
  wanted: null, // the query's pattern
  counts: [], // of each document's matches
  matches: [], // in the document that is shown
  current: -1,
  origin: null, // the document and place at which the reader began to type
  failed: false, // whether what they have typed since then once had no match
};

function onScreen(mark) {
  const [own, stage] = [mark, $("stage")].map((each) => each.getBoundingClientRect());
  return own.top >= stage.top && own.bottom <= stage.bottom;
}

// A match stands high on the screen, because a phone's keyboard covers the lower half.
function scrollToMatch(mark) {
  const { top, height } = $("stage").getBoundingClientRect();
  const down = mark.getBoundingClientRect().top - top;
  if (down < 0 || down > 0.35 * height) $("stage").scrollTop += down - 0.2 * height;
}

// Marks the matches in the document that is shown. They show through folds, and change none.
function markShown() {
  const [panel] = panels;
  if (finder.wanted) finder.counts[shown] = countMatches(documents[shown], finder.wanted);
  Object.assign(finder, { matches: markMatches(panel, finder.wanted), current: -1 });
  const pinned = new Set(finder.matches.flat().map(({ edu }) => edu));
  if (panel.folds.hidden.size) panel.refold(currentPlace().edu, (folds) => (folds.pinned = pinned));
  panel.folds.pinned = pinned;
  tally();
}

function tally() {
  const { wanted, counts, current } = finder;
  const sum = (counts) => counts.reduce((a, b) => a + b, 0);
  const total = wanted ? sum(counts) : 0;
  const number = current < 0 ? "" : `${(sum(counts.slice(0, shown)) + current + 1).toLocaleString("en")} of `;
  $("count").textContent = !wanted ? plural(documents.length, "document")
    : !total ? "No match"
    : `${number}${plural(total, "match", "es")} in ${plural(counts.filter(Boolean).length, "document")}`;
  $("earlier").hidden = $("later").hidden = !total;
}

// `number` counts within the document that is shown, and from its end if it is negative.
function goToMatch(number) {
  const { matches } = finder;
  for (const { mark } of matches[finder.current] ?? []) mark.className = "";
  finder.current = !finder.counts[shown] ? -1 : number < 0 ? Math.max(matches.length - 1, 0) : number;
  const pieces = matches[finder.current] ?? [];
  for (const { mark } of pieces) mark.className = "current";
  if (pieces.length) scrollToMatch(pieces[0].mark);
  tally();
}

function nextMatch(direction) {
  const { counts, current, matches, wanted } = finder;
  if (!wanted || !counts.some(Boolean)) return;
  finder.origin = null;
  if (matches[current + direction]) return goToMatch(current + direction);
  const index = neighbour(direction) ?? (direction > 0 ? counts.findIndex(Boolean) : counts.findLastIndex(Boolean));
  if (index !== shown) {
    show(index);
    history.pushState(null, "", address());
  }
  goToMatch(Math.min(direction, 0));
}

// Each letter goes to the first match from where the reader is. If there is none, they are taken
// back to where they began to type.
function search() {
  const [before, query] = [finder.query, $("search").value];
  const continued = finder.origin && before && (query.startsWith(before) || before.startsWith(query));
  if (!continued) Object.assign(finder, { origin: { index: shown, place: currentPlace() }, failed: false });
  const { origin } = finder;
  const from = (continued ? finder.matches[finder.current]?.[0].edu : null) ?? currentPlace().edu;
  const wanted = pattern(query);
  const counts = documents.map((doc) => (wanted ? countMatches(doc, wanted) : 0));
  const found = counts.some(Boolean);
  Object.assign(finder, { query, wanted, counts, failed: finder.failed || Boolean(wanted && !found) });
  entries.forEach((entry, k) => (entry.hidden = found && !counts[k]));
  const back = !found && finder.failed;
  const index = back ? origin.index : !found || counts[shown] ? shown : (neighbour(1) ?? counts.findIndex(Boolean));
  const moved = index !== shown;
  if (moved) {
    const step = shown === origin.index ? "pushState" : "replaceState";
    show(index);
    history[step](null, "", address());
  } else markShown();
  if (back) returnTo(origin.place);
  if (found) goToMatch(moved ? 0 : Math.max(finder.matches.findIndex(([{ edu }]) => edu >= from), 0));
}

$("search").oninput = () => panels.length && search();
$("search").onblur = () => (finder.origin = null);
$("earlier").onclick = () => nextMatch(-1);
$("later").onclick = () => nextMatch(1);
