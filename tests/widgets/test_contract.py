"""What holds for every widget, with no browser and no event loop."""

import inspect
import json
import pydoc
import re
import weakref

import matplotlib.pyplot as plt
import numpy as np
import pytest
from IPython.core.completer import IPCompleter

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
    arguments = inspect.signature(widget_type).parameters.keys() - {"version"}
    assert parameters_in(inspect.getdoc(widget_type)) == arguments


def test_help_shows_each_setting_as_a_keyword_with_its_default(name):
    widget_type = getattr(alviz, name)
    _, *keywords = inspect.signature(widget_type).parameters.values()
    assert {each.kind for each in keywords} == {inspect.Parameter.KEYWORD_ONLY}
    heading = pydoc.render_doc(widget_type, renderer=pydoc.plaintext).partition("Parameters")[0]
    assert "reveal=" in heading
    assert "presentation=False" in heading
    assert "**" not in heading
    assert widget_type._declared().keys() <= set(re.findall(r"(\w+)=", heading))


def test_ipython_completes_the_settings(name):
    completer = IPCompleter(namespace={name: getattr(alviz, name)}, use_jedi=False)
    completer.text_until_cursor = f"{name}(show_con"
    assert completer.python_func_kw_matches("show_con") == ["show_controls="]


def test_the_docstring_names_every_panel_and_control(name):
    widget_type = getattr(alviz, name)
    words = set(re.findall(r"[\w-]+", inspect.getdoc(widget_type)))
    assert {*widget_type._panels, *widget_type._controls} - words == set()
    assert set(widget_type._main_controls) <= set(widget_type._controls)


def marks_in(ax):
    """What is drawn in the axes, leaving out the title, the axes themselves and empty marks."""
    return [
        *(line for line in ax.lines if np.isfinite(line.get_xydata()).any()),
        *(each for each in ax.collections if len(each.get_offsets()) and each.get_paths()),
        *(bar for bar in ax.patches if np.nan_to_num(bar.get_extents().size).all()),
        *(text for text in ax.texts if text.get_text().strip()),
        *ax.images,
        *ax.tables,
    ]


def test_no_panel_is_blank_and_the_numbers_and_results_can_be_read(name):
    widget = quick(name)
    for panel in widget._panels:
        widget.panels = [panel]
        (place,) = widget.figure().subfigs
        assert place.axes, panel
        assert all(map(marks_in, place.axes)), panel
    assert len(widget.to_frame().columns) > 1
    results = [key for key, trait in widget.traits().items() if isinstance(trait, Result)]
    assert any(getattr(widget, key) is not None for key in results)


def test_a_widget_that_nobody_holds_is_freed(name):
    forgotten = weakref.ref(quick(name))
    Counter()
    assert forgotten() is None
