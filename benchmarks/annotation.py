"""Segmentation F1 on GUM, and the speed of `rayem prepare` beside its annotator's own.

python benchmarks/annotation.py --gum GUM/dev/conllu --text ARTICLES --spacy-model MODEL
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rayem.core.document import Record
from rayem.options import InputOptions
from rayem.text.preparer import Preparer

# spaCy with the components that rayem runs, on each article as one line, keeping nothing.
SPACY_ALONE = """
import pathlib, sys, spacy
nlp = spacy.load(sys.argv[1], exclude=["ner", "lemmatizer", "senter"])
files = sorted(pathlib.Path(sys.argv[2]).iterdir())
texts = (" ".join(file.read_text(errors="replace").split()) for file in files)
for doc in nlp.pipe(texts, batch_size=32):
    pass
"""


def segmentation(folder: Path, spacy_model: str) -> None:
    files = sorted(folder.iterdir())
    records = [Record(file.stem, file.name, file.read_text(), "conllu") for file in files]

    def starts(**options: object) -> set[tuple[str, int]]:
        documents = Preparer(InputOptions(**options))(records)
        return {(doc.id, token) for doc in documents for token in doc.edu_tokens}

    gold = starts()
    print("| Syntax | Precision | Recall | F1 |\n|---|---|---|---|")
    for name, annotator in (("Gold", None), ("spaCy", "spacy"), ("None", "rules")):
        found = starts(annotator=annotator, annotator_model=spacy_model, resegment=True)
        both = 100 * len(found & gold)
        scores = both / len(found), both / len(gold), 2 * both / (len(found) + len(gold))
        print(f"| {name} |", *(f"{score:.1f} |" for score in scores))


def cpu_seconds(*command: object) -> float:
    """Of a whole process, with its start-up."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def gigaflops() -> float:
    matrix = np.ones((1024, 1024), np.float32)
    start = time.process_time()
    for _ in range(20):
        matrix @ matrix
    return 20 * 2 * 1024**3 / (time.process_time() - start) / 1e9


def prepare(folder: Path, *flags: str) -> tuple[float, int]:
    """The CPU-seconds and the tokens of `rayem prepare` in one process."""
    with tempfile.TemporaryDirectory() as out:
        rayem = Path(sys.executable).with_name("rayem")
        seconds = cpu_seconds(rayem, "prepare", folder, "--out", out, "--workers", 0, *flags)
        words = pq.read_table(out, columns=["heads"])["heads"]
    return seconds, pc.sum(pc.list_value_length(words)).as_py()


def speed(folder: Path, spacy_model: str) -> None:
    def row(name: str, seconds: float, tokens: int) -> None:
        print(f"| {name} | {seconds:.1f} | {tokens / seconds:,.0f} | {gigaflops():.0f} |")

    print("| Run | CPU-seconds | Tokens a CPU-second | Matmul GFLOP/s |\n|---|---|---|---|")
    row("`prepare`, rules", *prepare(folder, "--annotator", "rules"))
    ours, tokens = prepare(folder, "--annotator", "spacy", "--annotator-model", spacy_model)
    row("`prepare`, spaCy", ours, tokens)
    alone = cpu_seconds(sys.executable, "-c", SPACY_ALONE, spacy_model, folder)
    row("spaCy alone", alone, tokens)
    print(f"`prepare` runs at {alone / ours:.0%} of spaCy's own speed, on {tokens:,} tokens.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gum", type=Path, help="a folder of GUM's CoNLL-U files")
    parser.add_argument("--text", type=Path, help="a folder of text files")
    parser.add_argument("--spacy-model", default="en_core_web_sm")
    arguments = parser.parse_args()
    if arguments.gum:
        segmentation(arguments.gum, arguments.spacy_model)
    if arguments.text:
        speed(arguments.text, arguments.spacy_model)
