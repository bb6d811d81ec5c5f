"""Fetching encoders, from a stand-in for the hub on loopback."""

import hashlib
import json
import os
import threading
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.numpy
from huggingface_hub import constants

from rayem.core import retry
from rayem.core.errors import RayemError
from rayem.models import hub
from rayem.models.encoder_files import ANY_ENCODER
from rayem.storage.location import locate
from tests.http_server import serving
from tests.servers import free_port

NAME, COMMIT = "maker/tiny", "c" * 40
FILES = {
    "config.json": b'{"model_type": "bert"}',
    "tokenizer.json": b'{"version": "1.0"}',
    "model.safetensors": safetensors.numpy.save({"word_embeddings.weight": np.eye(9, dtype="f")}),
}


@pytest.fixture(autouse=True)
def new_machine(monkeypatch, tmp_path):
    """It has an empty cache, and its hub is a closed port."""
    monkeypatch.delenv(hub.MIRROR, raising=False)
    monkeypatch.setattr(retry, "driver_made_contact", threading.Event())
    monkeypatch.setattr(retry, "FIRST_CONTACT", 0)
    monkeypatch.setattr(retry, "OUTAGE", 20)
    monkeypatch.setattr(constants, "HF_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "home/hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    point_at(monkeypatch, f"http://127.0.0.1:{free_port()}")


def point_at(monkeypatch, url):
    from huggingface_hub import hf_api

    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(hf_api.api, "endpoint", url)


@pytest.fixture
def server(monkeypatch):
    """`errors` holds the statuses with which it answers the next requests of each method."""
    state = SimpleNamespace(files=dict(FILES), errors={"HEAD": [], "GET": []}, requests=[])

    def answer(request):
        file = request.path.rpartition("/")[2]
        state.requests.append((request.command, file))
        if state.errors[request.command]:
            return state.errors[request.command].pop(0), None, b""
        if NAME not in request.path:
            return 404, {"X-Error-Code": "RepoNotFound", "Content-Length": 0}, b""
        if "/tree/" in request.path:
            tree = [{"type": "file", "path": f, "size": 1, "oid": "0"} for f in state.files]
            return 200, None, json.dumps(tree).encode()
        if file not in state.files:
            return 404, {"X-Error-Code": "EntryNotFound", "Content-Length": 0}, b""
        data = state.files[file]
        headers = {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(data).hexdigest()}
        return 200, headers | {"Content-Length": len(data)}, data * (request.command == "GET")

    with serving(answer) as url:
        point_at(monkeypatch, url)
        yield state


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.glob("[!.]*")}


@pytest.mark.parametrize("revision", [None, COMMIT])
def test_a_download_outlasts_the_servers_errors_and_happens_once(server, revision, caplog):
    server.errors = {"HEAD": [503], "GET": [502, 500]}
    folder = hub.fetch(NAME, revision)
    assert (folder.name, contents(folder)) == (COMMIT, FILES)
    assert caplog.text.count("(the hub answers 503). Trying again") == 1
    server.requests.clear()
    assert hub.fetch(NAME, revision) == folder
    assert not server.requests


def test_word_vectors_are_fetched_the_same_way(server):
    server.errors["GET"] = [503]
    del server.files["config.json"]
    assert np.array_equal(hub.word_pieces(NAME)[0], np.eye(9))


@pytest.mark.slow
def test_the_transformer_recipe_is_fetched_the_same_way_even_in_older_formats(server, tmp_path):
    import torch
    from safetensors.torch import load_file

    from rayem.core.settings import part_of
    from rayem.models.neural.settings import NeuralSettings
    from rayem.models.neural.transformer import TransformerEncoder
    from tests import tiny_transformer

    tiny_transformer.build(made := tmp_path / "made")
    weights = load_file(made / "model.safetensors")
    torch.save(weights, made / "pytorch_model.bin")
    pieces = json.loads((made / "tokenizer.json").read_text())["model"]["vocab"]
    server.files = {
        file: (made / file).read_bytes() for file in ("config.json", "pytorch_model.bin")
    }
    server.files |= {"vocab.txt": "\n".join(pieces).encode(), "tf_model.h5": b"not needed"}
    server.files["tokenizer_config.json"] = b'{"do_lower_case": false}'
    server.errors["GET"] = [503]
    encoder = TransformerEncoder.pretrained(part_of(NeuralSettings, {"encoder": f"hf:{NAME}"}))
    assert encoder.tokenizer.encode("Ab").tokens == ["[CLS]", "A", "##b", "[SEP]"]
    table = encoder.model.get_input_embeddings().weight
    assert torch.equal(table, weights["embeddings.word_embeddings.weight"])
    assert ("GET", "tf_model.h5") not in server.requests


def test_weights_in_several_files_are_all_fetched(server):
    parts = [f"model-0000{k}-of-00002.safetensors" for k in (1, 2)]
    server.files |= dict.fromkeys(parts, server.files.pop("model.safetensors"))
    server.files["model.safetensors.index.json"] = b"{}"
    assert contents(hub.fetch(NAME, None)) == server.files


@pytest.mark.parametrize("file", FILES)
def test_a_file_that_the_model_lacks_is_named_before_any_is_downloaded(server, file):
    server.files["tokenizer_config.json"] = server.files.pop(file)
    with pytest.raises(RayemError, match=f"hf:{NAME} lacks {file}"):
        hub.fetch(NAME, None, ANY_ENCODER)
    assert not {("GET", name) for name in FILES} & set(server.requests)


def test_a_wrong_name_and_offline_mode_are_not_waited_for(server, monkeypatch):
    retry.driver_made_contact.set()
    with pytest.raises(RayemError, match="the hub has no such model"):
        hub.fetch("maker/absent", None)
    with pytest.raises(RayemError, match="neither a folder nor the name of a model"):
        hub.fetch("/no/such/folder", None)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(RayemError, match=r"HF_HUB_OFFLINE is set.*RAYEM_ENCODERS"):
        hub.fetch(NAME, None)
    assert len(server.requests) == 1


def test_without_a_network_the_way_to_copy_the_files_is_given():
    with pytest.raises(RayemError, match=f"hf download {NAME} .* --revision {COMMIT}"):
        hub.fetch(NAME, COMMIT)


def test_a_damaged_file_in_the_cache_is_downloaded_again(server):
    os.truncate(hub.fetch(NAME, COMMIT) / "model.safetensors", 200)
    assert contents(hub.fetch(NAME, COMMIT)) == FILES


@pytest.mark.parametrize("kind", ["tmp_path", "bucket"])
def test_a_mirrors_missing_or_cut_off_file_is_named_until_it_is_mended(kind, request, monkeypatch):
    mirror = f"{request.getfixturevalue(kind)}/mirror"
    monkeypatch.setenv(hub.MIRROR, mirror)
    with pytest.raises(RayemError, match=f"{mirror}/{NAME} lacks tokenizer.json and"):
        hub.fetch(NAME, None)
    for file, data in FILES.items():
        locate(f"{mirror}/{NAME}/{file}").write(data[:-3])
    for file in ("tokenizer.json", "model.safetensors", "config.json"):
        with pytest.raises(RayemError, match=f"{mirror}/{NAME}/{file} is cut off"):
            hub.fetch(NAME, None)
        locate(f"{mirror}/{NAME}/{file}").write(FILES[file])
    assert contents(hub.fetch(NAME, None)) == FILES
