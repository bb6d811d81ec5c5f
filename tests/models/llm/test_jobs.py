"""Jobs against a server that is slow, busy, broken or asked too much."""

import json
import threading
import time

import pytest
from typer.testing import CliRunner

import rayem
from rayem.cli.main import app
from rayem.core.errors import RayemError
from rayem.models.llm import request, server
from tests.chat_server import KEY, MODEL, error, pieces
from tests.servers import Command, free_port
from tests.tiny_jobs import count, rejected, trees


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(server, "LONGEST_PAUSE", 0.01)


def parse(news, **options):
    return rayem.parse(news, news.parent / "out", **{"model": MODEL, "max_rejected": 1} | options)


def test_requests_go_out_together_up_to_the_cap(chat, news):
    together = threading.Barrier(5, timeout=60)

    def script(message, attempt):
        together.wait()
        time.sleep(0.02)

    chat.script = script
    found = parse(news, concurrency=5, workers=3)
    assert (found["documents"], found["tokens_in"], found["tokens_out"]) == (10, 10_000, 70)
    assert chat.peak == 5


def test_nothing_is_paid_for_twice(chat, news):
    parse(news, shard_mb=0.0005)
    first, shared = trees(news.parent / "out"), news.parent / "out/_answers"
    assert parse(news, dry_run=True)["tokens_in"] == 0
    assert parse(news, overwrite=True, max_tokens=1)["tokens_in"] == 0
    rayem.parse(news, news.parent / "other", model=MODEL, answers=shared)
    assert first == trees(news.parent / "out") == trees(news.parent / "other")
    assert len(chat.requests) == 10


@pytest.mark.slow
def test_a_killed_job_asks_only_for_the_rest(chat, news):
    out, killed = news.parent / "out", threading.Event()
    chat.script = lambda message, _: (killed.wait(200) and None) if "Dent" in message else None
    arguments = "parse", news, "--model", MODEL, "--out", out
    with Command(*arguments) as job:
        job.until(lambda: count(out, "_answers") == 9)
    killed.set()
    with Command(*arguments) as job:
        job.finish()
        assert job.log.splitlines()[-1] == "Used 1,000 tokens in and 7 tokens out."
    assert (len(chat.requests), len(trees(out))) == (11, 10)
    assert not any(KEY.encode() in file.read_bytes() for file in out.rglob("*") if file.is_file())


def test_a_dry_run_and_a_job_over_the_limit_send_nothing(chat, news):
    found = parse(news, dry_run=True)
    with pytest.raises(RayemError, match="--max-tokens is 20,000"):
        parse(news, max_tokens=20_000)
    assert not chat.requests and not (news.parent / "out").exists()
    parse(news)
    sent = sum(len(each["content"]) for messages in chat.requests for each in messages)
    assert sent / 4.5 < found["tokens_in"] < sent / 3 and found["tokens_out"] > 0


@pytest.mark.parametrize("answered", [2, 4])
def test_a_dry_run_counts_what_a_partly_answered_document_lacks(chat, news, monkeypatch, answered):
    """The document has four sections, and a fifth request joins them."""
    monkeypatch.setattr(request, "MOST_PIECES", 5)
    news.write_text(json.dumps({"text": " ".join(f"Boat {k} sank." for k in range(19))}))
    whole = parse(news, dry_run=True)["tokens_in"]
    chat.script = lambda *_: error(500) if len(chat.requests) > answered else None
    with pytest.raises(RayemError, match="the same command goes on"):
        parse(news)
    left = parse(news, dry_run=True)["tokens_in"]
    assert left == pytest.approx(whole * (5 - answered) / 5, 0.05)
    chat.script = lambda *_: None
    parse(news)
    assert parse(news, dry_run=True)["tokens_in"] == 0


def test_corrections_stop_at_the_limit(chat, news):
    chat.script = lambda *_: "No."
    with pytest.raises(RayemError, match="--max-tokens is 35,000"):
        parse(news, max_tokens=35_000, concurrency=1)
    assert len(chat.requests) == 35


@pytest.mark.parametrize("seconds", [1, 0.5])
def test_retry_after_is_waited_for(chat, news, seconds):
    times = []

    def script(message, attempt):
        times.append(time.monotonic())
        return error(429, headers={"Retry-After": seconds}) if len(times) == 1 else None

    chat.script = script
    assert parse(news, concurrency=1)["documents"] == 10
    assert len(times) == 11 and times[1] - times[0] >= seconds


@pytest.mark.parametrize("fault", [error(500), error(503), (200, {}, {"choices": []})])
def test_a_passing_fault_is_waited_out(chat, news, fault):
    chat.script = lambda *_: fault if len(chat.requests) in (1, 2, 5) else None
    assert parse(news, concurrency=1)["documents"] == 10


@pytest.mark.parametrize("status", [400, 403, 500])
def test_a_document_that_the_server_will_not_take_harms_no_other(chat, news, status):
    chat.script = lambda message, _: error(status, f"Not for {KEY}") if "Dent" in message else None
    assert parse(news)["documents"] == 9
    [line] = rejected(news.parent / "out")
    assert line["id"] == "Dent" and line["reason"].endswith("Not for KEY")


@pytest.mark.parametrize(
    "fault",
    [
        error(500),
        error(400, "Your credit is used up"),
        error(429, code="insufficient_quota"),
        error(429, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}),
    ],
)
def test_a_server_that_stays_broken_stops_the_job_and_rejects_nothing(chat, news, fault):
    chat.script = lambda *_: fault if len(chat.requests) > 4 else None
    with pytest.raises(RayemError, match="the same command goes on"):
        parse(news, concurrency=1)
    chat.script, chat.requests = lambda *_: None, []
    assert (parse(news)["documents"], len(chat.requests)) == (10, 6)


@pytest.mark.parametrize(
    ("model", "variables", "told"),
    [
        (MODEL, {"API_KEY": "sk-wrong-key"}, "the key is refused. Check OPENAI_API_KEY"),
        (MODEL, {"API_KEY": "sk-wrong-key…"}, "Copy it again"),
        (MODEL, {"API_KEY": "", "BASE_URL": ""}, "needs OPENAI_BASE_URL"),
        ("llm:other", {}, "no such model. Check the model's name .* It lists: tiny/chat:1b"),
    ],
)
def test_a_wrong_key_or_name_gets_one_line_before_any_work(
    chat, news, monkeypatch, model, variables, told
):
    for name, value in variables.items():
        monkeypatch.setenv(f"OPENAI_{name}", value)
    with pytest.raises(RayemError, match=told) as caught:
        parse(news, model=model)
    assert "\n" not in str(caught.value) and "sk-wrong" not in str(caught.value)
    assert not chat.requests and not (news.parent / "out").exists()


def test_a_wrong_address_gets_one_line(chat, news, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{free_port()}/v1")
    with pytest.raises(RayemError, match=r"at 127\.0\.0\.1:\d+: Connection error"):
        parse(news)


def test_a_server_needs_no_list_of_models(chat, news):
    chat.lists_models = False
    with pytest.raises(RayemError, match="no such model"):
        parse(news, model="llm:other")
    assert parse(news, overwrite=True)["documents"] == 10


def test_titles_languages_and_given_edus_share_a_job_whose_trees_are_printed(chat, tmp_path):
    rows = [
        {"title": "Road shut", "text": "It snowed all night.\n\nThe road stays shut until noon."},
        {"text": "Der Zug fiel aus, weil es die ganze Nacht geschneit hatte. Niemand kam an."},
        {"text": "De trein viel uit, omdat het de hele nacht had gesneeuwd. Niemand kwam aan."},
        {"text": ["We stayed", "in because it snowed."]},
    ]
    (news := tmp_path / "mixed.jsonl").write_text("\n".join(map(json.dumps, rows)))
    arguments = ["parse", str(news), "--model", MODEL, "--concurrency=1", "--title-column=title"]
    first, again = (CliRunner().invoke(app, arguments, catch_exceptions=False) for _ in range(2))
    found = [[edu["text"] for edu in json.loads(x)["edus"]] for x in first.stdout.splitlines()]
    assert found == [pieces(messages[1]["content"]) for messages in chat.requests]
    assert (found[0][0], found[3]) == ("Road shut", rows[3]["text"])
    assert [len(edus) for edus in found[1:3]] == [3, 3] and again.stdout == first.stdout
