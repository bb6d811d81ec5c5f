"""A chat server whose model follows a script, and by default answers with a simple tree."""

import json
import re
import threading
from contextlib import contextmanager

from tests.http_server import serving

KEY, NAME = "sk-test-0123456789abcdef", "tiny/chat:1b"
MODEL = f"llm:{NAME}"


def pieces(message):
    return re.findall(r"^\d+\t *(.*)", message, re.M)


def chain(message, relation="NS elaboration-additional"):
    """An answer in which each piece is the nucleus of all that follows it."""
    last = len(pieces(message))
    return "\n".join(f"{k} {k + 1}-{last} {relation}" for k in range(1, last))


def completion(text, end="stop", **more):
    choice = {"message": {"role": "assistant", "content": text, **more}, "finish_reason": end}
    return 200, {}, {"choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 7}}


def error(status, message="It went wrong", headers=None, **more):
    return status, headers or {}, {"error": {"message": message, **more}}


class Chat:
    """`script` takes a document's message and the number of its answers so far.

    It returns a text, a whole `completion` or `error`, or None for a `chain`.
    """

    def __init__(self):
        self.script, self.requests, self.lists_models = lambda message, attempt: None, [], True
        self.busy = self.peak = 0
        self._lock = threading.Lock()

    def __call__(self, request):
        status, headers, value = self._respond(request)
        body = json.dumps(value).encode()
        return (
            status,
            {"Content-Type": "application/json", "Content-Length": len(body), **headers},
            body,
        )

    def _respond(self, request):
        if (key := request.headers["Authorization"]) != f"Bearer {KEY}":
            return error(401, f"Incorrect key: {key}")
        if request.command == "GET":
            return (200, {}, {"data": [{"id": NAME}]}) if self.lists_models else error(404)
        body = json.loads(request.body)
        if body["model"] != NAME:
            return error(404, "There is no such model")
        asked = [each["content"] for each in body["messages"] if each["role"] == "user"]
        with self._lock:
            self.requests.append(body["messages"])
            self.busy += 1
            self.peak = max(self.peak, self.busy)
        found = self.script(asked[0], len(asked) - 1)
        with self._lock:
            self.busy -= 1
        if isinstance(found, tuple):
            return found
        return completion(chain(asked[0]) if found is None else found)


@contextmanager
def chatting(monkeypatch, folder):
    with serving(chat := Chat()) as address:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{address}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        yield chat
