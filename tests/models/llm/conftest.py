import json

import pytest

from tests.chat_server import chatting

TOWNS = ["Arden", "Brill", "Corby", "Dent", "Elham", "Frome", "Goole", "Hythe", "Ince", "Jarrow"]


@pytest.fixture
def chat(monkeypatch, tmp_path):
    with chatting(monkeypatch, tmp_path) as server:
        yield server


@pytest.fixture
def news(tmp_path):
    """Ten short articles, each with the name of its town as its id."""
    text = "The ferry to {0} stopped because {0} froze. The mayor of {0} said that {0} will cope."
    rows = (json.dumps({"id": town, "text": text.format(town)}) for town in TOWNS)
    (tmp_path / "news.jsonl").write_text("\n".join(rows))
    return tmp_path / "news.jsonl"
