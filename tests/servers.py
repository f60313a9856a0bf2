"""A stand-in for an OpenAI-compatible server, on loopback, that replies as a test tells it to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Raw(NamedTuple):
    """A reply that is sent just as it is."""

    status: int
    body: str
    headers: tuple = ()


def calling(name, /, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"content": None, "tool_calls": [{"id": "1", "type": "function", "function": function}]}


def _events(message):
    """The chunks of a stream, in the shape that OpenAI and llama.cpp document."""
    text = message.get("content") or ""
    for start in range(0, len(text), 5):
        yield {"choices": [{"delta": {"content": text[start : start + 5]}}]}
    for index, call in enumerate(message.get("tool_calls", ())):
        name, arguments = call["function"].values()
        for piece in ({"name": name}, {"arguments": arguments[:4]}, {"arguments": arguments[4:]}):
            yield {"choices": [{"delta": {"tool_calls": [{"index": index, "function": piece}]}}]}
    yield {"choices": [{"delta": {}, "finish_reason": "stop"}]}
    yield {"choices": [], "usage": USAGE}


USAGE = {"prompt_tokens": 100, "completion_tokens": 10}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(Raw(200, json.dumps({"data": [{"id": each} for each in self.server.ids]})))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers = self.headers
        reply = self.server.answer(request)
        message = {"content": reply} if isinstance(reply, str) else reply
        if isinstance(reply, Raw):
            self._send(reply)
        elif request.get("stream"):
            self._send(Raw(200, "", (("Content-Type", "text/event-stream"),)))
            for event in _events(message):
                self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
                self.server.between_chunks()
            self.wfile.write(b"data: [DONE]\n\n")
        else:
            choice = {"message": message | {"role": "assistant"}, "finish_reason": "stop"}
            self._send(Raw(200, json.dumps({"choices": [choice], "usage": USAGE})))

    def _send(self, reply):
        with suppress(OSError):
            self.send_response(reply.status)
            for header in reply.headers or [("Content-Type", "application/json")]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.body.encode())

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def model_server():
    """Set its `answer` to a function of the request that gives a text, a message or a `Raw`."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.ids, server.requests, server.answer = ["small"], [], lambda _: "OK"
        server.between_chunks, server.ended = lambda: None, threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.ended.set()
        server.shutdown()
