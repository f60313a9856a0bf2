"""The programs that the tests start, and a Caddy of their own on a free loopback port."""

import os
import subprocess

import pytest

from benchmarks import servers
from benchmarks.harness import free_port, wait_until


def program(*names):
    try:
        return servers.program(*names)
    except FileNotFoundError as error:
        give_up = pytest.fail if os.environ.get("PORTAL_TEST_STRICT") else pytest.skip
        return give_up(str(error))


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
            lambda: servers.is_listening(self._port) and any(self._folder.rglob("localhost.crt")),
            lambda: "Caddy did not start",
            30,
        )

    def kill(self):
        self._process.kill()
        self._process.wait()
