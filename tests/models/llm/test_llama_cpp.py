"""A real server, whose tiny model has random weights. No answer of it can be a tree."""

import shutil
import subprocess
from contextlib import suppress

import gguf
import numpy as np
import pytest
import requests

import rayem
from rayem.core.errors import RayemError
from tests.servers import free_port, kill, until
from tests.tiny_jobs import rejected, trees

pytestmark = pytest.mark.slow
WIDTH, CONTEXT = 32, 16_384


def write_model(path):
    """One layer of Llama over bytes and single letters. It writes only the letters."""
    letters = [*"abcdefghijklmnopqrstuvwxyz", "▁"]
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{k:02X}>" for k in range(256)), *letters]
    kind = gguf.TokenType
    kinds = [kind.UNKNOWN, kind.CONTROL, kind.CONTROL, *[kind.BYTE] * 256]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(CONTEXT)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_token_types(kinds + [kind.NORMAL] * len(letters))
    rng = np.random.default_rng(0)
    for name in "output_norm", "blk.0.attn_norm", "blk.0.ffn_norm":
        writer.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
    for name in "attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down":
        writer.add_tensor(f"blk.0.{name}.weight", rng.random((WIDTH, WIDTH), np.float32) / 100)
    output = rng.random((len(tokens), WIDTH), np.float32) / 10
    output[-len(letters) :] += 1
    writer.add_tensor("token_embd.weight", rng.random(output.shape, np.float32))
    writer.add_tensor("output.weight", output)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture
def llama(require, tmp_path, monkeypatch):
    program, port = require(shutil.which("llama-server"), "llama.cpp's llama-server"), free_port()
    write_model(tmp_path / "tiny.gguf")
    options = f"--host 127.0.0.1 --port {port} --api-key secret --offline --chat-template chatml"
    limits = f"--threads 1 --parallel 1 --ctx-size {CONTEXT} --n-predict 8"
    command = [program, "--model", tmp_path / "tiny.gguf", *options.split(), *limits.split()]
    process = subprocess.Popen(command)

    def ready():
        assert process.poll() is None
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/health").ok

    try:
        until(ready)
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
        yield
    finally:
        kill(process)


def test_the_protocol_and_the_rejections(llama, tmp_path, monkeypatch):
    (news := tmp_path / "news").mkdir()
    (news / "short.txt").write_text("The bridge closed. It will reopen on Friday.")
    (news / "wide.txt").write_text(
        "The ferry stayed in the harbour for the whole of the day. " * 150
    )
    out, options = tmp_path / "out", {"model": "llm:tiny", "max_rejected": 1}
    monkeypatch.setenv("OPENAI_API_KEY", "wrong")
    with pytest.raises(RayemError, match="the key is refused"):
        rayem.parse(news, out, **options)
    assert not out.exists()

    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    found = rayem.parse(news, out, **options)
    short, wide = (line["reason"] for line in rejected(out))
    assert "no whole tree in 4 answers: the reply was cut off" in short
    assert "context size" in wide
    assert not trees(out) and found["tokens_in"] > 40_000 and found["tokens_out"] >= 4 * 8
