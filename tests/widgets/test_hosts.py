"""Whose journal a widget resumes, in a real kernel that gets each front end's own messages."""

import ast
import uuid

import pytest
from jupyter_client.manager import start_new_kernel

pytestmark = pytest.mark.slow


def jupyterlab(cell):
    return {"deletedCells": [], "recordTiming": False, "cellId": f"1e9aac6b-cee9-{cell}"}


def colab(cell):
    return {"colab": {"cell_id": f"XU0o_w7y2BQ{cell}"}}


def vs_code(handle):
    """The fragment is the cell's handle, and the notebook's scheme in base 64."""
    return {"cellId": f"vscode-notebook-cell:/home/me/work.ipynb#W{handle}sZmlsZQ%3D%3D"}


@pytest.fixture(scope="module")
def client():
    manager, client = start_new_kernel(startup_timeout=120)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def run(client, tmp_path):
    """Run a cell, and return the value of `ask` afterwards. `connection` names the front end."""

    def run(code, metadata=None, ask="None", connection="first"):
        content = {"code": code, "silent": False, "user_expressions": {"value": ask}}
        request = client.session.msg("execute_request", content, metadata=metadata)
        request["header"] |= {"session": connection, "msg_id": uuid.uuid4().hex}
        client.shell_channel.send(request)
        while (reply := client.get_shell_msg(timeout=120))["msg_type"] != "execute_reply":
            pass
        assert reply["content"]["status"] == "ok", reply["content"]
        return ast.literal_eval(reply["content"]["user_expressions"]["value"]["data"]["text/plain"])

    run(f"""
import os, weakref, ipywidgets, alviz
ipywidgets.Widget.close_all()
os.chdir({str(tmp_path)!r})
made = []
def labeler(size, label=None):
    widget = alviz.BatchLabeler([[1], [2], [4], [8]], classes=["a", "b"], batch_size=size).wait()
    if label is not None:
        widget._on_answer(token=widget._shown["question"]["token"], code=label)
    made.append(weakref.ref(widget))
    return widget
""")
    return run


LABELS = "made[-1]().labels['label'].tolist()"


@pytest.mark.parametrize("host", [jupyterlab, colab, vs_code])
def test_an_edited_cell_finds_its_answers_and_frees_its_former_widgets(run, host):
    run("labeler(1, label=1)", host(1))
    assert run("labeler(2)", host(2), LABELS) == []
    for size in (3, 4, 5):
        assert run(f"labeler({size})", host(1), LABELS) == ["b"]
    # The other cell's widget stays. IPython holds the last result until the next cell has ended.
    assert run("", ask="[each() is not None for each in made[:3]]") == [False, True, False]


def test_vs_codes_numbers_name_no_cell_once_the_notebook_is_opened_again(run):
    run("labeler(1, label=1)", vs_code(1))
    # A cell was put in above, and has the old one's number now.
    assert run("labeler(2)", vs_code(1), LABELS, connection="second") == []
    assert run("labeler(1)", vs_code(2), LABELS, connection="second") == ["b"]
