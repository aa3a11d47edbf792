"""Every widget on the libraries that Colab has loaded before anything can be installed."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LIBRARIES = Path(os.environ.get("ALVIZ_COLAB", ROOT / ".venv" / "colab"))
SCRIPT = """
import ipywidgets, traitlets
from IPython import InteractiveShell
from widget_cases import NAMES, quick

assert (traitlets.__version__, ipywidgets.__version__) == ("5.7.1", "7.7.1")
shell = InteractiveShell.instance()
for name in NAMES:
    widget = quick(name).wait()
    data, _ = shell.display_formatter.format(widget)
    assert {"image/png", "application/vnd.jupyter.widget-view+json"} <= data.keys(), name
    widget._handle_custom_msg({"action": "set", "values": {"reveal": False}, "reply": "r"}, [])
    assert (widget.reveal, widget._status["error"]) == (False, ""), name
    widget.to_html("page.html")
    widget.close()

stepper, heard = quick("OptimizerStepper"), []
stepper.observe(lambda change: heard.append(len(change.new)), "indices")
stepper.batch_size = 3
assert heard == [3]
"""


@pytest.mark.slow
@pytest.mark.skipif(not LIBRARIES.is_dir(), reason="`make .venv/colab` installs Colab's libraries")
def test_every_widget_is_shown_set_and_saved(tmp_path):
    paths = {
        "PYTHONPATH": os.pathsep.join(map(str, [LIBRARIES, ROOT, ROOT / "tests"])),
        "IPYTHONDIR": str(tmp_path),
    }
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        cwd=tmp_path,
        env=os.environ | paths,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
