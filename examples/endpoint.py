"""A whole system as an endpoint. Run it, then register http://127.0.0.1:8001 in the portal."""

import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

AREAS = ("north", "south", "east", "west", "centre")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        turn = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        secret = os.environ.get("SECRET")
        if secret and self.headers["Authorization"] != f"Bearer {secret}":
            self.send_error(401)
            return
        state, response = turn["state"], "Which part of town would you like to stay in?"
        for area in AREAS:
            if area in turn["utterance"].lower():
                state, response = state | {"hotel": {"area": area}}, f"The {area} it is."
        body = json.dumps({"state": state, "response": response}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    address = ("127.0.0.1", int(os.environ.get("PORT", 8001)))
    ThreadingHTTPServer(address, Handler).serve_forever()
