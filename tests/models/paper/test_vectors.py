import io
import json

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from rayem.core.errors import RayemError
from rayem.models.files import to_files
from rayem.models.paper import vectors
from tests import synthetic
from tests.tiny_models import from_files, small_model

GLOVE = "the 1 2\n. . . 9 9\nthe end 7 7\n0000 3 4\nrare 5 6\n"


@pytest.mark.parametrize(
    "text", [GLOVE, "5 2\n" + GLOVE.replace("\n", " \n"), "\ufeff" + GLOVE.replace("\n", "\r\n")]
)
def test_glove_and_word2vec_files(text):
    found = vectors.from_text(io.BytesIO(text.encode()), "v.txt", ["the", "0000", "absent"])
    assert found(["The", "1987", "absent", "rare"]).tolist() == [[1, 2], [3, 4], [0, 0], [0, 0]]


@pytest.mark.parametrize(
    "data, message",
    [(b"a 1 2\nthe 1\n", "v.txt:2"), (b"2 2\n\xff\xfe", "UTF-8"), (b"a 1 2\n", "none of")],
)
def test_a_bad_vector_file_is_named(data, message):
    with pytest.raises(RayemError, match=message):
        vectors.from_text(io.BytesIO(data), "v.txt", ["the"])


def test_hashed_vectors_tell_words_apart_but_not_case_or_digits():
    a, b, c, d, e = vectors.hashed(300)(["Öl", "öl", "oil", "1987", "2020"])
    assert torch.equal(a, b) and torch.equal(d, e)
    assert torch.cosine_similarity(a, c, 0).abs() < 0.4


@pytest.fixture
def hub_folder(tmp_path):
    pieces = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    pieces |= {"max_input_chars_per_word": 100, "vocab": {"[UNK]": 0, "w": 1, "##b": 2, "##c": 3}}
    tokenizer = {"version": "1.0", "added_tokens": [], "model": pieces}
    tokenizer |= dict.fromkeys(["normalizer", "post_processor", "decoder"])
    (tmp_path / "tokenizer.json").write_text(
        json.dumps(tokenizer | {"pre_tokenizer": {"type": "BertPreTokenizer"}})
    )
    table = torch.arange(12.0).view(4, 3)
    save_file({"embeddings.word_embeddings.weight": table}, tmp_path / "model.safetensors")
    return tmp_path


def test_a_word_is_the_mean_of_its_pieces(hub_folder):
    found = vectors.from_hub(str(hub_folder))
    torch.testing.assert_close(
        found(["Wbc", "w"]), torch.stack([found.table[1:].mean(0), found.table[1]])
    )


def test_a_saved_model_needs_nothing_else(hub_folder):
    batch = synthetic.batch([20, 9])
    words = vectors.from_text(io.BytesIO(b"wb 1 2\nwc 2 -1\n"), "v.txt", ["wb", "wc"])
    for table in (vectors.hashed(4), words, vectors.from_hub(str(hub_folder))):
        model = small_model(vectors=table)
        files = to_files(model)
        assert np.array_equal(from_files(files).spans(batch), model.spans(batch))
        assert to_files(from_files(files)) == files


def test_a_damaged_or_later_model_is_refused():
    files = to_files(small_model())
    with pytest.raises(RayemError, match="checksum"):
        from_files(files | {"model.safetensors": files["model.safetensors"][:-1] + b"\x01"})
    with pytest.raises(RayemError, match="upgrade"):
        from_files(files | {"model.json": b'{"format": 99}'})
