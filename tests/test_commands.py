"""The commands on other people's machines."""

import io
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from alviz.cli import _reproduce, main
from tests.browser.lab import serve


@pytest.mark.slow
def test_lab_starts_without_an_error(tmp_path):
    with serve(tmp_path) as server:
        server.request("lab")
    log = (tmp_path / "server.log").read_text(errors="replace")
    assert "is running at" in log
    assert [sign for sign in ("[E ", "Traceback", "Fail to") if sign in log] == []
    # JupyterLab runs its own yarn.js from .venv, which Node would take for an ES module if the
    # folder above said so. The log shows that only where Node is installed and .venv is in use.
    assert "type" not in json.loads((Path(__file__).parents[1] / "package.json").read_text())


def test_tables_reach_a_file_whatever_the_consoles_code_page(tmp_path, monkeypatch):
    study = SimpleNamespace(reproduce=lambda *arguments, **options: "μ = −1")
    monkeypatch.setitem(sys.modules, _reproduce.STUDIES["guo"][0], study)
    redirected = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", redirected)
    assert main(["reproduce", "guo", "--output", str(tmp_path)]) == 0
    assert redirected.buffer.getvalue().decode() == "μ = −1"
