"""Talking to an OpenAI-compatible server. Only this file sees the key."""

import os
import re
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from threading import Event, Lock
from typing import Any

from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from rayem.core.errors import BadDocumentError, RayemError
from rayem.core.retry import LONGEST_PAUSE, OUTAGE
from rayem.models.llm.request import BYTES_PER_TOKEN

try:
    import openai
except ImportError:
    raise RayemError("A language model needs its client: pip install 'rayem[llm]'") from None

TRIES = 6  # An outage of a server that has replied before is waited out for longer.
SECONDS = re.compile(r"\d+\.?\d*")
CURES = {401: "Check OPENAI_API_KEY.", 404: "Check the model's name and OPENAI_BASE_URL."}
GO_ON = "The answers so far are stored, so the same command goes on from here."


class Server:
    def __init__(self, model: str, timeout: float, used: Counter[str]) -> None:
        address, key = (os.environ.get(f"OPENAI_{x}", "").strip() for x in ("BASE_URL", "API_KEY"))
        if not (address or key):
            raise RayemError(f"llm:{model} needs OPENAI_BASE_URL, OPENAI_API_KEY or both.")
        if not (key.isascii() and key.isprintable()):
            raise RayemError("OPENAI_API_KEY has characters that no key has. Copy it again.")
        self.model, self.used, self._lock, self._not_before = model, used, Lock(), 0.0
        self._client = openai.OpenAI(
            base_url=address or "https://api.openai.com/v1",
            api_key=key or "none",  # A server of one's own may need none.
            timeout=openai.Timeout(timeout, connect=10),
            max_retries=0,  # The client would pause one thread, and Retry-After is meant for all.
        )
        self._check()

    def reply(self, messages: list[Any], stopped: Event) -> dict[str, str]:
        """Its `text`, and its `end`: "length" if it was cut off, "content_filter" if refused."""
        attempts, due = count(1), 0.0
        while not stopped.wait(max(due, self._not_before) - time.monotonic()):
            try:
                if time.monotonic() >= self._not_before:
                    return self._send(messages)
            except (openai.APIError, ValueError) as error:
                due = time.monotonic() + self._pause_after(error, next(attempts))
        raise InterruptedError

    def _send(self, messages: list[Any], **more: Any) -> dict[str, str]:
        found = self._client.chat.completions.create(model=self.model, messages=messages, **more)
        if not (getattr(found, "choices", None) and (said := found.choices[0].message)):
            raise ValueError("the reply is no chat completion")
        text, sent = str(said.content or ""), "".join(each["content"] for each in messages)
        with self._lock:
            for way, name, words in ("in", "prompt", sent), ("out", "completion", text):
                counted = getattr(found.usage, f"{name}_tokens", None)
                self.used[way] += counted or round(len(words.encode()) / BYTES_PER_TOKEN)
        end = "content_filter" if said.refusal else found.choices[0].finish_reason
        return {"text": text, "end": end}

    def _pause_after(self, error: Exception, attempt: int) -> float:
        """Raises if waiting will not help: for the one document, if the server answers others."""
        status = getattr(error, "status_code", 0)
        if status in (401, 402, 404) or getattr(error, "code", "") == "insufficient_quota":
            raise self._failure(error) from None
        if isinstance(error, openai.APIStatusError):
            with suppress(InvalidHeader):
                told = error.response.headers.get("retry-after", "0")  # seconds, or a date
                wait = float(told) if SECONDS.fullmatch(told) else Retry().parse_retry_after(told)
                if wait > OUTAGE:
                    raise RayemError(f"The server asks for a pause of {wait:,.0f} s. {GO_ON}")
                self._not_before = max(self._not_before, time.monotonic() + wait)
        outage = type(error) is openai.APIConnectionError or status > 500
        tries = OUTAGE / LONGEST_PAUSE if status == 429 or (outage and self.used) else TRIES
        if attempt < tries and status not in (400, 403, 413, 422):
            return min(2**attempt / 8, LONGEST_PAUSE)
        busy = outage or status == 429 or isinstance(error, openai.APITimeoutError)
        fault = error if busy else self._probe()  # Some say 400 for a wrong key, or for no credit.
        if fault and (status not in (400, 413, 422) or self._told(fault) == self._told(error)):
            raise self._failure(error) from None
        raise BadDocumentError(f"the server would not answer for it: {self._told(error)}") from None

    def _check(self) -> None:
        """The list of models is free. A name that it lacks may still work, as with llama.cpp."""
        try:
            client = self._client.with_options(timeout=30, max_retries=2)
            listed = [each.id for each in client.models.list()]
        except (openai.AuthenticationError, openai.APIConnectionError) as error:
            raise self._failure(error) from None
        except (openai.APIError, ValueError, AttributeError, TypeError):
            return  # Not every server has such a list.
        fault = None if self.model in listed else self._probe()
        if fault and getattr(fault, "status_code", 0) in (400, 401, 403, 404):
            raise RayemError(f"{self._failure(fault)} It lists: {', '.join(listed[:10])}.")

    def _probe(self) -> Exception | None:
        try:
            self._send([{"role": "user", "content": "# 1\n1\tHello."}], max_completion_tokens=16)
        except (openai.APIError, ValueError) as error:
            return error
        return None

    def _failure(self, error: Exception) -> RayemError:
        cure = CURES.get(getattr(error, "status_code", 0), GO_ON if self.used else "")
        host = self._client.base_url.netloc.decode()
        return RayemError(f"llm:{self.model} at {host}: {self._told(error)}. {cure}".strip())

    def _told(self, error: Exception) -> str:
        """Servers repeat a wrong key in their messages, whole or with stars in it."""
        if isinstance(error, openai.AuthenticationError):
            return "the key is refused"
        body = getattr(error, "body", None)
        text = " ".join(str(body.get("message", body) if isinstance(body, dict) else error).split())
        return re.sub(rf"\b{re.escape(self._client.api_key)}\b", "KEY", text)[:300].rstrip(".")
