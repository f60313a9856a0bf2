"""A real portal in processes of its own, and a visitor to it. The tests use these too."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener
from uuid import uuid4

from websockets.sync.client import ClientConnection, connect
from websockets.typing import Origin

ROOT = Path(__file__).resolve().parent.parent

_DIRECT = ProxyHandler({})


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
        return port


def wait_until(
    is_ready: Callable[[], object], what: Callable[[], str], seconds: float = 300
) -> None:
    deadline = time.monotonic() + seconds
    while not is_ready():
        if time.monotonic() > deadline:
            raise TimeoutError(what())
        time.sleep(0.05)


@dataclass
class Portal:
    folder: Path
    environment: dict[str, str] = field(default_factory=dict)
    program: tuple[str, ...] = (sys.executable, str(ROOT / "manage.py"))
    port: int = field(default_factory=free_port)
    processes: dict[str, subprocess.Popen[bytes]] = field(default_factory=dict)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def env(self) -> dict[str, str]:
        """Never the database or the address of a portal that is really in use."""
        outside = ("DATABASE_URL", "REDIS_URL", "PORTAL_URL", "DJANGO_SETTINGS_MODULE")
        inherited = {name: value for name, value in os.environ.items() if name not in outside}
        return inherited | {"PORTAL_DATA_DIR": str(self.folder / "data")} | self.environment

    def run(self, *args: object, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = [*self.program, *map(str, args)]
        return subprocess.run(
            command,
            input=stdin,
            env=self.env(),
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=600,
        )

    def serve(self) -> None:
        self._start("server", self._is_healthy, "serve", "--port", str(self.port))

    def work(self, queue: str) -> None:
        self._start(queue, lambda: "is ready" in self.log(queue), "worker", queue)

    def log(self, name: str = "server") -> str:
        return (self.folder / f"{name}.log").read_text()

    def kill(self, name: str) -> None:
        process = self.processes.pop(name)
        process.kill()
        process.wait()

    def stop(self) -> None:
        for name in list(self.processes):
            self.kill(name)

    def _start(self, name: str, is_ready: Callable[[], bool], *args: str) -> None:
        with (self.folder / f"{name}.log").open("w") as log:
            process = self.processes[name] = subprocess.Popen(
                [*self.program, *args], env=self.env(), cwd=self.folder, stdout=log, stderr=log
            )
        wait_until(lambda: is_ready() or process.poll() is not None, lambda: self.log(name))
        if process.poll() is not None:
            raise RuntimeError(self.log(name))

    def _is_healthy(self) -> bool:
        try:
            with build_opener(_DIRECT).open(f"{self.url}/healthz", timeout=0.5):
                return True
        except OSError:
            return False


class Visitor:
    """Does what the chat page does, without a browser."""

    def __init__(self, portal: Portal) -> None:
        self._portal, self._cookies = portal, CookieJar()
        self.browser = build_opener(_DIRECT, HTTPCookieProcessor(self._cookies))
        self.path = re.findall(r'ws-connect="([^"]+)"', self.get("/"))[0]

    def get(self, path: str) -> str:
        with self.browser.open(self._portal.url + path) as response:
            page: str = response.read().decode()
            return page

    def connect(self, path: str = "", origin: str = "") -> ClientConnection:
        return connect(
            f"ws://127.0.0.1:{self._portal.port}{path or self.path}",
            origin=Origin(origin or self._portal.url),
            additional_headers={"Cookie": "; ".join(f"{c.name}={c.value}" for c in self._cookies)},
            proxy=None,
        )


def say(chat: ClientConnection, message: str, key: str = "") -> str:
    """Send a message, and return the HTML that answers or refuses it."""
    key = key or uuid4().hex
    chat.send(json.dumps({"message": message, "key": key}))
    settled = re.compile(rf'turn (done|failed)"[^>]*data-key="{key}"|data-refused="{key}"')
    while not settled.search(html := str(chat.recv(timeout=90))):
        pass
    return html
