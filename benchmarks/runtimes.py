"""`large` on one core with its own int8 products, and with its encoder in other runtimes.

usage: python -m benchmarks.runtimes DATA [DOCUMENTS [RUNTIME...]]

DATA holds gum/. It needs `pip install onnx onnxruntime openvino nncf`. Each runtime quantises the
same merged layers to int8, as its manual advises for a transformer, and feeds the same heads.
"""

import logging
import os
import sys
import tempfile
import time
from collections import Counter, defaultdict
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import torch

import rayem
from benchmarks import measure
from rayem.core.labelled import LabelledTrees
from rayem.models import registry
from rayem.models.neural.sentences import sentences_of
from rayem.storage.corpus import open_corpus
from rayem.storage.location import locate
from rayem.training import dev


class Layers(torch.nn.Module):
    """From the pieces' embeddings to the states that the heads read."""

    def __init__(self, encoder):
        super().__init__()
        self.layers, self.read = encoder._model.encoder.layer, encoder._read

    def forward(self, states):
        found = {}
        for number, layer in enumerate(self.layers, 1):
            found[number] = states = layer(states)
        return torch.cat([found[number][0] for number in self.read], 1)


def onnx_runtime(file, examples):
    """Without VNNI its sums overflow, unless the weights keep to seven bits."""
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    quantize_dynamic(file, small := file.with_name("int8.onnx"), ["MatMul"], True, True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(small, options, ["CPUExecutionProvider"])
    return lambda states: session.run(None, {"states": states})[0]


def open_vino(file, examples):
    import nncf
    import openvino

    core, kind = openvino.Core(), nncf.ModelType.TRANSFORMER
    model = nncf.quantize(
        core.read_model(file), nncf.Dataset(examples), subset_size=len(examples), model_type=kind
    )
    compiled = core.compile_model(model, "CPU", {"INFERENCE_NUM_THREADS": 1})
    return lambda states: compiled(states)[0]


def documents(gum: Path, count: int, folder: Path) -> dev.DevSet:
    files = sorted((gum / "conllu").iterdir())
    chosen = files[:: len(files) // count][:count]
    rayem.prepare(chosen, folder / "corpus", annotator="rules", workers=0)
    (gold := folder / "gold").mkdir()
    for name in (f"{file.stem}.dis" for file in chosen):
        (gold / name).write_bytes((gum / "dis-binary" / name).read_bytes())
    return dev.whole(open_corpus(locate(folder / "corpus")).shards, str(gold))


RUNTIMES = {"onnxruntime": onnx_runtime, "openvino": open_vino}


def in_other_runtimes(names, texts: dev.DevSet, folder: Path):
    """For each one, a function that parses a batch."""
    parser = registry.named("large").stored.load({"quantise": False}).for_parsing("cpu")
    encoder, file = parser.encoder, folder / "float32.onnx"

    def embedded(window):
        return encoder._model.embeddings(torch.tensor([window.pieces]))

    def parse(run, batch):
        encoder._encode = lambda windows: torch.cat(
            [torch.from_numpy(run(embedded(each).numpy())[each.firsts]) for each in windows]
        )
        return parser.parse(batch)

    examples = [embedded(each) for each in encoder._pieces.windows(sentences_of(texts.batch))]
    options = {"input_names": ["states"], "dynamic_axes": {"states": {1: "pieces"}}}
    torch.onnx.export(Layers(encoder), (examples[0],), file, dynamo=False, **options)
    some = [each.numpy() for each in examples[::6]]
    return {name: partial(parse, RUNTIMES[name](file, some)) for name in names}


@torch.no_grad()
def main(data: str, count: str = "6", *names: str) -> None:
    """The runtimes take turns at each document, so that a noisy machine slows all alike."""
    logging.getLogger("rayem").setLevel(logging.ERROR)
    torch.set_num_threads(1)
    os.environ.update(CI="true", NNCF_CI="1")  # or OpenVINO and NNCF report their use to Intel
    with tempfile.TemporaryDirectory() as folder:
        texts = documents(Path(data, "gum/dev"), int(count), Path(folder))
        parsers = in_other_runtimes(names or RUNTIMES, texts, Path(folder))
    parsers["rayem"] = registry.named("large").parser().parse
    batches = [texts.batch.take(np.array([k])) for k in range(len(texts.batch))]
    for parse in parsers.values():
        parse(min(batches, key=lambda batch: len(batch.heads)))
    trees, seconds, speeds = defaultdict(list), Counter(), []
    for batch, (name, parse) in product(batches, parsers.items()):
        speeds.append(measure.gflops())
        started = time.process_time()
        trees[name].append(parse(batch))
        seconds[name] += time.process_time() - started
    print(f"{(gflops := np.mean(speeds)):.0f} GFLOP/s, {len(texts.batch.opens)} EDUs")
    print("| | Tokens a second | Per GFLOP/s | Span | Full |\n" + "|---" * 5 + "|")
    for name, taken in seconds.items():
        rate, scores = len(texts.batch.heads) / taken, texts.scores(LabelledTrees.join(trees[name]))
        print(f"| {name} | {rate:.0f} | {rate / gflops:.2f} | {scores[0]:.1f} | {scores[1]:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
