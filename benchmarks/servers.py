"""A PostgreSQL and a Redis of our own, on free loopback ports. The tests use these too."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.harness import free_port, wait_until


def program(*names: str) -> str:
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    path = os.pathsep.join([os.environ["PATH"], *debian])
    if found := next(filter(None, (shutil.which(name, path=path) for name in names)), None):
        return found
    raise FileNotFoundError(f"{names[0]} is not installed")


class PostgreSQL:
    def __init__(self, initdb: str) -> None:
        self._initdb = Path(initdb).resolve()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder, self._port = tempfile.TemporaryDirectory(), free_port()
        self.url = f"postgresql://portal@127.0.0.1:{self._port}/postgres"
        if self._user:
            shutil.chown(self._folder.name, self._user)
        self._run(self._initdb, *"-D data -U portal -A trust -E UTF8 --no-sync".split())

    def start(self) -> None:
        self._control("-o", f"-h 127.0.0.1 -p {self._port} -k {self._folder.name} -F", "start")

    def kill(self) -> None:
        self._control("-m", "immediate", "stop")

    def _control(self, *args: str) -> None:
        self._run(self._initdb.with_name("pg_ctl"), "-D", "data", "-l", "log", "-w", *args)

    def _run(self, *command: str | Path) -> None:
        folder = self._folder.name
        subprocess.run(command, user=self._user, cwd=folder, check=True, stdout=subprocess.DEVNULL)


class Redis:
    def __init__(self, server: str) -> None:
        self._server, self._port = server, free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"

    def start(self) -> None:
        command = [self._server, "--bind", "127.0.0.1", "--port", str(self._port), "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self._port), lambda: "Redis did not start", 20)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


class Services:
    def __init__(self, find: Callable[[str], str] = program) -> None:
        self.database, self.broker = PostgreSQL(find("initdb")), Redis(find("redis-server"))
        self.variables = {"DATABASE_URL": self.database.url, "REDIS_URL": self.broker.url}

    @contextmanager
    def running(self) -> Iterator["Services"]:
        with ExitStack() as stack:
            for service in (self.database, self.broker):
                service.start()
                stack.callback(service.kill)
            yield self


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
