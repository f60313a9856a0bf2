"""A PostgreSQL, a Redis and a Caddy of the tests' own, on free loopback ports."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from benchmarks.harness import free_port, wait_until


def program(*names):
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    path = os.pathsep.join([os.environ["PATH"], *debian])
    if found := next(filter(None, (shutil.which(name, path=path) for name in names)), None):
        return found
    give_up = pytest.fail if os.environ.get("PORTAL_TEST_STRICT") else pytest.skip
    return give_up(f"{names[0]} is not installed")


class PostgreSQL:
    def __init__(self):
        self._initdb = Path(program("initdb")).resolve()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder, self._port = tempfile.TemporaryDirectory(), free_port()
        self.url = f"postgresql://portal@127.0.0.1:{self._port}/postgres"
        if self._user:
            shutil.chown(self._folder.name, self._user)
        self._run(self._initdb, *"-D data -U portal -A trust -E UTF8 --no-sync".split())

    def start(self):
        self._control("-o", f"-h 127.0.0.1 -p {self._port} -k {self._folder.name} -F", "start")

    def kill(self):
        self._control("-m", "immediate", "stop")

    def _control(self, *args):
        self._run(self._initdb.with_name("pg_ctl"), "-D", "data", "-l", "log", "-w", *args)

    def _run(self, *command):
        where = {"user": self._user, "cwd": self._folder.name}
        subprocess.run(command, **where, check=True, stdout=subprocess.DEVNULL)


class Redis:
    def __init__(self):
        self._program, self._port = program("redis-server"), free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"

    def start(self):
        command = [self._program, "--bind", "127.0.0.1", "--port", str(self._port), "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self._port), lambda: "Redis did not start", 20)

    def kill(self):
        self._process.kill()
        self._process.wait()


class Caddy:
    """It serves TLS under an authority of its own, which it installs nowhere."""

    def __init__(self, folder, upstream):
        self._program, self._folder, self._port = program("caddy"), folder, free_port()
        self.url = f"https://localhost:{self._port}"
        self.authority = folder / "caddy/pki/authorities/local/root.crt"
        options = ("admin off", "skip_install_trust", "auto_https disable_redirects")
        site = ("bind 127.0.0.1", "tls internal", f"reverse_proxy 127.0.0.1:{upstream}")
        (folder / "Caddyfile").write_text(
            "\n".join(("{", *options, "}", f"{self.url} {{", *site, "}"))
        )

    def start(self):
        homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(self._folder))
        self._process = subprocess.Popen([self._program, "run"], cwd=self._folder, env=homes)
        wait_until(
            lambda: is_listening(self._port) and any(self._folder.rglob("localhost.crt")),
            lambda: "Caddy did not start",
            30,
        )

    def kill(self):
        self._process.kill()
        self._process.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
