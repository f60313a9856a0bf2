"""The portal installed outside the checkout. Its dependencies are borrowed, to save time."""

import subprocess
import sys
import sysconfig
import venv

import pytest

from benchmarks.harness import ROOT, Portal, Visitor, say


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this copy of the project is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_serve_and_chat_work_when_installed(tmp_path, source):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    install = ["--python", home / "bin/python", "install", "--no-deps", source(tmp_path)]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    portal = Portal(tmp_path, program=(str(home / "bin/dialogue-portal"),))
    assert "Thai restaurant" in portal.run("chat", stdin="I want Thai food\n").stdout
    try:
        portal.serve()
        visitor = Visitor(portal)
        assert ".bubble" in visitor.get("/static/chat.css")
        with visitor.connect() as chat:
            assert "Thai restaurant" in say(chat, "I want Thai food")
    finally:
        portal.stop()
