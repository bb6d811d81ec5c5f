"""Real Stanza models of a toy grammar, trained in seconds."""

import json
import random

NOUNS = ["mill", "bank", "town", "union", "port", "farm", "crew", "board"]
VERBS = ["grew", "closed", "waited", "voted", "paused", "moved"]
PROCESSORS = ["tokenize", "mwt", "pos", "lemma", "depparse"]


def sentence(rng):
    """Rows of (form, tag, head, relation): a clause, with or without a "because" clause."""

    def clause(article, base, head, relation):
        words = [(article, "DET", base + 2, "det"), (rng.choice(NOUNS), "NOUN", base + 3, "nsubj")]
        return [*words, (rng.choice(VERBS), "VERB", head, relation)]

    rows = clause("The", 0, 0, "root")
    if rng.random() < 0.4:  # written "del", as in Spanish
        rows += [("de", "ADP", 6, "case"), ("el", "DET", 6, "det"), ("rio", "NOUN", 3, "obl")]
    if rng.random() < 0.5:
        rows.append(("because", "SCONJ", len(rows) + 4, "mark"))
        rows += clause("the", len(rows), 3, "advcl")
    return [*rows, (".", "PUNCT", 3, "punct")]


def write_corpus(folder):
    """CoNLL-U, and for the tokenizer the text with a label under each character."""
    rng = random.Random(0)
    conllu, text, labels = [], "", ""
    for number in range(1, 121):
        rows = sentence(rng)
        for k, (form, tag, head, relation) in enumerate(rows, 1):
            if form == "de":
                conllu.append(f"{k}-{k + 1}\tdel" + "\t_" * 8)
            conllu.append(f"{k}\t{form}\t{form}\t{tag}\t{tag}\tX=Y\t{head}\t{relation}\t_\t_")
            if form != "el":
                token, label = {"de": ("del", "3"), ".": (".", "2")}.get(form, (form, "1"))
                token = " " * (form != "." and text[-1:] not in ("", "\n")) + token
                text, labels = text + token, labels + label.rjust(len(token), "0")
        conllu.append("")
        if number % 4 == 0:
            text, labels = text + "\n\n", labels + "\n\n"
    (folder / "gold").write_text("\n".join(conllu) + "\n")
    (folder / "text").write_text(text)
    (folder / "labels").write_text(labels)
    (folder / "mwt").write_text(json.dumps([[["del", ["de", "el"]], 50]]))


def train(folder):
    import torch
    from stanza.models import lemmatizer, mwt_expander, parser, tagger, tokenizer

    torch.set_num_threads(1)
    work = folder / "work"
    work.mkdir()
    write_corpus(work)
    gold, text, labels, guess = (work / name for name in ("gold", "text", "labels", "guess"))
    files = {"train_file": gold, "eval_file": gold, "output_file": guess}
    network = files | {
        "lang": "en",
        "no_pretrain": None,
        "no_char": None,
        "hidden_dim": 24,
        "num_layers": 1,
        "deep_biaff_hidden_dim": 16,
        "word_emb_dim": 16,
        "word_cutoff": 1,
        "tag_emb_dim": 8,
        "dropout": 0,
        "word_dropout": 0,
        "optim": "adam",
        "no_second_optim": None,
        "lr": 0.02,
        "max_steps": 60,
        "eval_interval": 60,
    }
    cutting = {
        "lang": "en",
        "txt_file": text,
        "label_file": labels,
        "dev_txt_file": text,
        "dev_label_file": labels,
        "dev_conll_gold": gold,
        "mwt_json_file": work / "mwt",
        "conll_file": guess,
        "hidden_dim": 16,
        "dropout": 0,
        "unit_dropout": 0,
        "feat_dropout": 0,
        "feat_unit_dropout": 0,
        "lr0": 0.02,
        "max_seqlen": 100,
        "batch_size": 8,
        "steps": 100,
        "eval_steps": 100,
    }
    settings = [
        (tokenizer, cutting),
        (mwt_expander, files | {"lang": "en", "gold_file": gold, "dict_only": None}),
        (tagger, network | {"composite_deep_biaff_hidden_dim": 8, "batch_size": 16}),
        (lemmatizer, files | {"dict_only": None}),
        (parser, network | {"batch_size": 150, "no_checkpoint": None}),
    ]
    for processor, (trainer, flags) in zip(PROCESSORS, settings, strict=True):
        home = folder / "en" / processor
        home.mkdir(parents=True)
        flags = flags | {
            "shorthand": "en_toy",
            "save_dir": home,
            "save_name": "toy.pt",
            "cpu": None,
        }
        trainer.main([str(x) for k, v in flags.items() for x in (f"--{k}", v) if x is not None])
    english = {processor: {"toy": {}} for processor in PROCESSORS}
    english["packages"] = {"default": dict.fromkeys(PROCESSORS, "toy")}
    (folder / "resources.json").write_text(json.dumps({"en": english}))
