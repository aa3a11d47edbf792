import ipywidgets
import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """Widgets may keep a journal in the working folder."""
    monkeypatch.chdir(tmp_path)
    yield
    ipywidgets.Widget.close_all()


@pytest.fixture
def ask(monkeypatch):
    """Send a widget what its page would, and return the reply's result or file."""

    def ask(widget, action, *buffers, **values):
        replies = []
        with monkeypatch.context() as patch:
            patch.setattr(widget, "send", lambda *reply: replies.append(reply))
            widget._handle_custom_msg({"action": action, "values": values, "reply": "r"}, buffers)
        ((content, *files),) = (each for each in replies if "reply" in each[0])
        return files[0][0] if files else content["result"]

    return ask
