"""The corpora and models of the accuracy benchmark, each made when it is first asked for."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import rayem
from benchmarks.treebanks import Treebank, load
from rayem.models import registry
from rayem.models.parser import Parser
from rayem.options import InputOptions

SEEDS = (0, 1, 2)
Options = dict[str, str] | None  # further options of `rayem.train`


@dataclass(frozen=True)
class Study:
    data: Path
    spacy_model: str
    work: Path

    @property
    def spacy(self) -> dict[str, Any]:
        return {"annotator": "spacy", "annotator_model": self.spacy_model}

    def dev(self, treebank: str, annotator: str | None = None) -> Treebank:
        options = self.spacy if annotator == "spacy" else {"annotator": annotator}
        return load(self.data, self.work, f"{treebank}/dev", InputOptions(**options))

    def conditions(self) -> list[Treebank]:
        """GUM dev with gold syntax, with spaCy's, with none, and with gold but no paragraphs."""
        banks = [self.dev("gum", annotator) for annotator in (None, "spacy", "rules")]
        return [*banks, banks[0].without_paragraphs()]

    def corpus(self, name: str) -> Path:
        """gum, gum-spacy or gcdt."""
        out = self.work / name
        if (out / "_SUCCESS").exists():
            return out
        if name == "gcdt":  # only the text of the trees' leaves is read; one does not align
            folder = self.data / "gcdt/train"
            edus = str(folder / "dis")
            rayem.prepare(
                folder / "conllu", out, workers=0, edus=edus, lang="zh", max_rejected=0.05
            )
        else:
            options = self.spacy if name == "gum-spacy" else {}
            rayem.prepare(self.data / "gum/train/conllu", out, workers=0, **options)
        return out

    def runs(
        self, corpora: str, recipe: str, options: Options = None, **settings: Any
    ) -> list[Path]:
        """A run for each seed, on corpora whose names are joined by +."""
        inputs, options = [self.corpus(name) for name in corpora.split("+")], options or {}
        name = re.sub(r"\W+", "-", f"{corpora} {recipe} {settings} {list(options)}")
        runs = [self.work / "runs" / f"{name}{seed}" for seed in SEEDS]
        for seed, out in zip(SEEDS, runs, strict=True):
            if not (out / "_SUCCESS").exists():
                seeded = settings | {"seed": seed}
                rayem.train(inputs, out, recipe=recipe, settings=seeded, workers=0, **options)
        return runs

    def models(
        self, corpora: str, recipe: str, options: Options = None, **settings: Any
    ) -> list[Parser]:
        runs = self.runs(corpora, recipe, options, **settings)
        return [registry.named(str(run)).parser() for run in runs]
