"""A real portal in processes of its own, and a visitor to it. The tests use these too."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import unescape
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Any
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener
from uuid import uuid4

import httpx2
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Origin

ROOT = Path(__file__).resolve().parent.parent

PASSWORD = "a long enough password"

# What was measured, and how it came out.
Rows = Iterator[tuple[str, str]]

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

    _clients: dict[str, httpx2.Client] = field(default_factory=dict)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def env(self, host: str = "data") -> dict[str, str]:
        """Never the database or the address of a portal that is really in use."""
        outside = ("DATABASE_URL", "REDIS_URL", "PORTAL_URL", "DJANGO_SETTINGS_MODULE")
        inherited = {name: value for name, value in os.environ.items() if name not in outside}
        return inherited | {"PORTAL_DATA_DIR": str(self.folder / host)} | self.environment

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

    def shell(self, code: str) -> str:
        done = self.run("shell", "--verbosity=0", "-c", code)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout.strip()

    def accuracy(self, system: str, corpus: str) -> float:
        """Return a system's joint goal accuracy on a corpus's dev split."""
        about = ("--system", system, "--corpus", corpus, "--split", "dev")
        self.run("evaluate", *about, "--out", "dev.json").check_returncode()
        metrics = json.loads((self.folder / "dev.json").read_text())["metrics"]
        return float(metrics["joint_goal_accuracy"]["value"])

    def api(self, name: str = "lead") -> httpx2.Client:
        """Return a client of the API. The account `lead` is a researcher, and any other is not."""
        if name not in self._clients:
            kind = "superuser" if name == "lead" else "user"
            made = f"User.objects.create_{kind}({name!r}, password={PASSWORD!r})"
            self._clients[name] = self.client(self.shell(f"print(ApiToken.objects.issue({made}))"))
        return self._clients[name]

    def client(self, token: str) -> httpx2.Client:
        headers = {"Authorization": f"Bearer {token}"}
        return httpx2.Client(
            base_url=f"{self.url}/api", headers=headers, trust_env=False, timeout=120
        )

    def serve(self) -> None:
        self._start("server", self.is_healthy, "serve", "--port", str(self.port))

    @contextmanager
    def serving(self) -> Iterator[None]:
        try:
            self.serve()
            yield
        finally:
            self.stop()

    def work(self, queue: str, name: str = "") -> None:
        name = name or queue
        self._start(name, lambda: "is ready" in self.log(name), "worker", queue)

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
        environment = self.env("data" if name == "server" else f"data of {name}")
        with (self.folder / f"{name}.log").open("w") as log:
            process = self.processes[name] = subprocess.Popen(
                [*self.program, *args], env=environment, cwd=self.folder, stdout=log, stderr=log
            )
        wait_until(lambda: is_ready() or process.poll() is not None, lambda: self.log(name))
        if process.poll() is not None:
            raise RuntimeError(self.log(name))

    def is_healthy(self) -> bool:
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
        self.path = unescape(re.findall(r'ws-connect="([^"]+)"', self.get("/"))[0])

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


def finished(api: httpx2.Client, run: int) -> dict[str, Any]:
    """Follow a run to its end."""
    seen: dict[str, Any] = {}

    def has_ended() -> bool:
        response = api.get(f"/runs/{run}")
        seen.update(response.json() if response.is_success else {})
        time.sleep(0.15)
        return seen.get("status") in ("done", "failed", "cancelled")

    wait_until(has_ended, lambda: str(seen), 900)
    return seen
