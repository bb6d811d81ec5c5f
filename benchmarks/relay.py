"""A server on loopback that hands rayem's requests over as files, for a model that has no server.

    python -m benchmarks.relay FOLDER --port 8080
    OPENAI_BASE_URL=http://127.0.0.1:8080/v1 rayem parse INPUT --model llm:relay --out trees

Each request is written to FOLDER/ID.request, with all its messages, and is answered with the text
of FOLDER/ID.reply once that file exists. An ID is a hash of the document's message and the number
of the attempt, so the faults of 1f2e3d4c-1.reply come back in 1f2e3d4c-2.request.
"""

import argparse
import json
import time
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SETTLED = 2.0  # seconds without a change, after which a reply is taken to be written whole


def relayed(folder: Path, messages: list[dict[str, str]]) -> str:
    asked = [each["content"] for each in messages if each["role"] == "user"]
    name = f"{sha256(asked[0].encode()).hexdigest()[:8]}-{len(asked)}"
    text = "".join(f"======== {each['role']}\n{each['content']}\n\n" for each in messages)
    draft, reply = folder / f".{name}", folder / f"{name}.reply"
    draft.write_text(text, "utf-8")
    draft.replace(folder / f"{name}.request")
    while not reply.exists() or time.time() - reply.stat().st_mtime < SETTLED:
        time.sleep(1)
    return reply.read_text("utf-8")


def serve(folder: Path, port: int) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send({"object": "list", "data": [{"id": "relay", "object": "model"}]})

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            message = {"role": "assistant", "content": relayed(folder, request["messages"])}
            self.send({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})

        def send(self, value: object) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(value).encode())

    folder.mkdir(parents=True, exist_ok=True)
    ThreadingHTTPServer.request_queue_size = 128
    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--port", type=int, default=8080)
    serve(**vars(parser.parse_args()))
