"""The widgets as JupyterLite would have them: on Pyodide, which lacks some packages and calls."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.widget_cases import NAMES

ROOT = Path(__file__).parents[2]
# These have no wheel for Pyodide, or need a package that has none.
UNAVAILABLE = {"cvxpy", "jupyterlab", "nbclient", "onnxruntime", "psutil", "tokenizers"}
SCRIPT = """
import sys, time
sys.modules.update(dict.fromkeys({absent!r}))  # None makes an import fail
import ipywidgets, matplotlib.figure, pandas, sklearn.linear_model  # these ask for the real system
sys.platform = "emscripten"
del time.thread_time
import alviz
from tests.widget_cases import NAMES, quick

for name in NAMES:
    widget = quick(name).wait()
    print(name, len(widget.to_frame().columns) > 1 and bool(widget._repr_mimebundle_()))
stepper = alviz.OptimizerStepper(bound=True).wait()
assert not stepper._shown["canBound"]
texts = ["good fine film", "bad dull film", "good plot", "dull plot"]
assert alviz.WordOracle(texts, classes=["good", "bad"]).wait().question
"""


def asked_for(platform):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return {
        each.name
        for each in map(Requirement, listed)
        if not each.marker or each.marker.evaluate({"sys_platform": platform})
    }


def test_what_pyodide_lacks_is_not_asked_for():
    assert asked_for("emscripten") & UNAVAILABLE == set()


@pytest.mark.slow
def test_every_widget_computes_without_it(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    left_out = asked_for("linux") - asked_for("emscripten")
    script = SCRIPT.format(absent=[name.replace("-", "_") for name in left_out])
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.splitlines() == [f"{name} True" for name in NAMES], done.stderr
    assert done.returncode == 0, done.stderr
