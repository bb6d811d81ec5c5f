// Saves all corrected documents in one file, and shows which have changed since.

let file = null; // the handle of the file that the reader chose, to which each later save goes
let saving = false;

// A page of trees that were saved from the editor saves them all again, so that a save loses none.
const isCorrected = (doc) => doc.undo.length > 0 || Boolean(doc.correctedBefore);
const isUnsaved = (doc) => doc.nodes !== doc.saved;

function refreshSaving() {
  documents.forEach((doc, k) => {
    const state = isUnsaved(doc) ? "unsaved" : isCorrected(doc) ? "saved" : "";
    const figure = doc.f1?.span == null ? `${doc.edus.length}` : `F1 ${doc.f1.span.toFixed(0)}`;
    Object.assign(entries[k].figure, { className: `figure ${state}`, textContent: state || figure });
  });
  const unsaved = documents.filter(isUnsaved).length;
  Object.assign($("unsaved"), { hidden: !unsaved, textContent: `${unsaved} unsaved` });
  $("save").classList.toggle("due", unsaved > 0);
}

// The name holds the time, so that a save replaces no earlier day's work.
function fileName() {
  const local = new Date(Date.now() - 60000 * new Date().getTimezoneOffset());
  return `corrected-${local.toISOString().slice(0, 19).replace("T", "-").replaceAll(":", "")}.jsonl`;
}

// The file's text as of now, and a function to call once it is known to be saved.
function snapshot() {
  const [corrected, states] = [documents.filter(isCorrected), documents.map((doc) => doc.nodes)];
  const markSaved = (name) => {
    documents.forEach((doc, k) => (doc.saved = states[k]));
    $("receipt").hidden = true;
    refreshSaving();
    say(`Saved ${plural(corrected.length, "corrected document")} in ${name}.`);
  };
  return [corrected.map(jsonl).join(""), markSaved];
}

function ask(question, answer, onAnswer) {
  $("receipt").hidden = false;
  $("question").textContent = question;
  Object.assign($("answer"), { textContent: answer, onclick: onAnswer });
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

// A page cannot learn whether a download was kept or cancelled, so the reader is asked.
function saveByDownload() {
  const [name, [text, markSaved]] = [fileName(), snapshot()];
  download(name, text);
  ask(`Did your browser keep ${name}?`, "Yes, it is saved", () => markSaved(name));
}

async function save() {
  if (!documents.some((doc) => isCorrected(doc) || isUnsaved(doc))) {
    return say("No document is corrected yet. “Accept” takes a tree that is right as it is.");
  }
  if (!window.showSaveFilePicker) return saveByDownload();
  try {
    file ??= await showSaveFilePicker({ suggestedName: fileName() });
    const stream = await file.createWritable();
    const [text, markSaved] = snapshot();
    await stream.write(text);
    await stream.close();
    markSaved(file.name);
  } catch (error) {
    file = null;
    ask(`Nothing was saved. ${error.name === "AbortError" ? "The dialog was cancelled." : error.message}`, "Download instead", saveByDownload);
  }
}

$("save").onclick = $("unsaved").onclick = async () => {
  if (saving) return;
  saving = true;
  await save().finally(() => (saving = false));
};
$("dismiss").onclick = () => ($("receipt").hidden = true);
$("export").onclick = () => {
  download(`${documents[shown].id}.rs3`, rs3(documents[shown]));
  say("An .rs3 file has no sentences, paragraphs or offsets, so exporting does not count as saving.");
};
onbeforeunload = (event) => {
  if (documents.some(isUnsaved)) event.preventDefault();
};
