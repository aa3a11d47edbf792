"""What holds for every widget, with no browser and no event loop."""

import inspect
import json
import re
import weakref

import matplotlib.pyplot as plt
import pytest

import alviz
from alviz.widgets.kit.results import Result
from tests.kit.counter import Counter
from tests.widget_cases import NAMES, quick

pytestmark = pytest.mark.parametrize("name", NAMES)


def test_settings_are_plain_and_give_the_same_scene(name, tmp_path, monkeypatch):
    widget = quick(name, show_controls=False).wait()
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    again = getattr(alviz, name)(**json.loads(json.dumps(widget.settings))).wait()
    assert again.settings == widget.settings
    assert again.show_controls is False
    assert widget._scene
    # Each labelling widget has a journal of its own.
    assert again._scene | {"journal": None} == widget._scene | {"journal": None}


def test_static_viewers_get_a_png_with_titled_axes_and_no_figure_piles_up(name):
    before = plt.get_fignums()
    widget = quick(name)
    data, _ = widget._repr_mimebundle_()
    assert data["image/png"].startswith(b"\x89PNG")
    assert "application/vnd.jupyter.widget-view+json" in data
    assert any(ax.get_title() or ax.get_title("left") for ax in widget.figure().axes)
    assert plt.get_fignums() == before


def test_mistakes_are_named(name):
    with pytest.raises(ValueError, match="Did you mean 'show_controls'"):
        quick(name, show_control=False)
    with pytest.raises(ValueError, match="Upgrade alviz"):
        quick(name, version=99)
    with pytest.raises(ValueError, match="no-such-data"):
        quick(name, "no-such-data")


def parameters_in(docstring):
    """The names that head the entries of a docstring's Parameters."""
    section = re.split(r"\n\w+\n-+\n", docstring.partition("Parameters\n----------\n")[2])[0]
    heads = [line.partition(" : ")[0] for line in section.splitlines() if line[:1].strip()]
    return {name for head in heads for name in re.findall(r"\w+", head)}


def test_the_docstring_has_an_entry_for_each_setting_and_no_other(name):
    widget_type = getattr(alviz, name)
    arguments = inspect.signature(widget_type).parameters.keys() - {"settings"}
    assert parameters_in(inspect.getdoc(widget_type)) == widget_type._declared().keys() | arguments


def test_the_docstring_names_every_panel_and_control(name):
    widget_type = getattr(alviz, name)
    words = set(re.findall(r"[\w-]+", inspect.getdoc(widget_type)))
    assert {*widget_type._panels, *widget_type._controls} - words == set()
    assert set(widget_type._main_controls) <= set(widget_type._controls)
    assert set(widget_type._covered) <= set(widget_type._panels)


def test_every_panel_can_be_drawn_and_the_numbers_and_results_read(name):
    widget = quick(name)
    for panel in widget._panels:
        widget.panels = [panel]
        (place,) = widget.figure().subfigs
        assert place.axes or place.texts, panel
    assert len(widget.to_frame().columns) > 1
    results = [key for key, trait in widget.traits().items() if isinstance(trait, Result)]
    assert any(getattr(widget, key) is not None for key in results)


def test_a_widget_that_nobody_holds_is_freed(name):
    forgotten = weakref.ref(quick(name))
    Counter()
    assert forgotten() is None
