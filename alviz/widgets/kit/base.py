"""What every widget does: keep settings, compute scenes, answer the browser, show errors."""

import io
import itertools
import os
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar, Self

import anywidget
import pandas as pd
import traitlets
from matplotlib.figure import Figure

from alviz._host import is_unattended
from alviz.widgets.kit import assets, errors, lifetime, page
from alviz.widgets.kit.figure import Panel, draw_panels
from alviz.widgets.kit.results import Announcer
from alviz.widgets.kit.scene import Scene, as_text, encode
from alviz.widgets.kit.settings import (
    SETTINGS_VERSION,
    PartsSetting,
    Setting,
    check_settings,
    flag,
    with_signature,
)
from alviz.widgets.kit.work import Job, Work

_OUTPUT_NUMBERS = itertools.count()


@dataclass(frozen=True)
class Download:
    """Returned by an ``_on_<action>`` method, to hand the user a file."""

    name: str
    content: bytes


class Widget(anywidget.AnyWidget):
    """The base of all widgets.

    A subclass names its ``_module``, its panels and its controls, and declares its settings and
    results. It writes ``_compute``, ``_frame``, and an ``_on_<action>`` method for each thing that
    its module asks.
    """

    _module: ClassVar[str]
    _figure_size: ClassVar[tuple[float, float]] = (12, 6.75)
    _panels: ClassVar[Mapping[str, Panel]] = {}  # the first three show
    _controls: ClassVar[Sequence[str]] = ()
    _main_controls: ClassVar[Sequence[str]] = ()  # on the bar; the others wait behind Settings
    _off_screen: ClassVar[Sequence[str]] = ()  # the scene's keys that hold more data than it shows

    panels = PartsSetting(at_least=1, at_most=3)
    controls = PartsSetting()
    reveal = flag(True, computes=False)
    show_controls = flag(True, computes=False)
    presentation = flag(False, computes=False)

    _esm = traitlets.Unicode().tag(sync=True)
    _css = traitlets.Unicode().tag(sync=True)
    _identity = traitlets.Unicode().tag(sync=True)
    _output_number = traitlets.Int(None, allow_none=True).tag(sync=True)  # among this kernel's
    _parts = traitlets.Dict().tag(sync=True)
    _rules = traitlets.Dict().tag(sync=True)
    _scene = traitlets.Any(None).tag(sync=True)
    _status = traitlets.Dict().tag(sync=True)
    _saved = traitlets.Bool(False).tag(sync=True)  # no Python will be behind the page
    _texts_left_out = traitlets.Bool(False).tag(sync=True)

    _ipython_display_ = None  # ipywidgets 7 would use this in place of _repr_mimebundle_
    _work: Work | None = None
    _shown_work: Work | None = None  # the work that made the picture, which may be unfinished
    _announcer: Announcer | None = None
    _leader: "Widget | None" = None  # a widget that this one follows, in a saved page too
    _page_variants: page.Variants = MappingProxyType({})

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "_module" in vars(cls):
            cls.__init__ = with_signature(cls.__init__, cls._declared())  # type: ignore[method-assign]

    def __init__(self, *, version: int = SETTINGS_VERSION, **settings: Any) -> None:
        declared = self._declared()
        check_settings(type(self).__name__, version, settings.keys() - {"layout"}, declared)
        lifetime.close_unreachable()
        # JupyterLab delivers a widget's messages on another thread than the one that runs cells.
        self._lock = threading.RLock()
        self._shown: Scene = {}
        self._n_scenes = 0
        self._shown_for: dict[str, Any] | None = None
        self._is_settling = False
        self._error = self._note = ""
        rules = {
            name: {"computes": setting.computes, "choices": list(setting.choices.items())}
            for name, setting in declared.items()
        }
        parts = {
            "panels": {name: panel.title for name, panel in self._panels.items()},
            "covered": [name for name, panel in self._panels.items() if panel.covered],
            "main_controls": self._main_controls,
        }
        identity = uuid.uuid4().hex
        super().__init__(
            model_id=identity,
            _identity=identity,
            _esm=assets.module_source(self._module),
            _css=assets.style_sheet(),
            _parts=encode(parts),
            _rules=rules,
            **settings,
        )
        lifetime.note_created(self)
        self._announcer = Announcer()
        self._started_for: dict[str, Any] | None = None
        try:
            self._refresh()
        except BaseException:
            self.close()
            raise
        lifetime.return_freed_memory()
        self.observe(lambda _: self._refresh(), list(declared))
        self.on_msg(self._on_message)

    def _compute(self) -> Job:
        """Compute from the settings, yielding often; call `_show` as soon as there is a scene."""
        raise NotImplementedError

    def _view(self) -> Any:
        """Return what the panels' drawing functions are given."""
        return self._shown

    def _frame(self) -> pd.DataFrame:
        """Return the numbers behind the picture."""
        raise NotImplementedError

    def _default_panels(self) -> Sequence[str]:
        """Return the panels that show while ``panels`` is None, the large one first."""
        return list(self._panels)[:3]

    def _panels_on_show(self) -> Sequence[str]:
        return self.panels or self._default_panels()

    def _release(self) -> None:
        """Let go of models and large arrays. It may be called twice, or after a failed start."""

    @property
    def _has_own_data(self) -> bool:
        """Whether the data is the user's own, which pages and notebooks must not give away."""
        return False

    def _saved_scene(self, with_texts: bool) -> Scene:
        """Return the scene for a page. It may hold more than is on screen only with_texts."""
        return self._shown if with_texts else self._public_scene()

    def _stand_ins(self) -> Scene:
        """Return what takes the place of the ``_off_screen`` keys, if the page needs anything."""
        return {}

    def _public_scene(self) -> Scene:
        kept = {key: value for key, value in self._shown.items() if key not in self._off_screen}
        return kept | self._stand_ins()

    @property
    def settings(self) -> dict[str, Any]:
        """The settings as plain values. ``type(widget)(**widget.settings)`` gives the same view."""
        names = self._declared().keys() - {"presentation"}
        return {name: getattr(self, name) for name in sorted(names)} | {"version": SETTINGS_VERSION}

    def wait(self) -> Self:
        """Finish computing now, as a script must, and return the widget."""
        with self._lock:
            self._advance(until=lambda: False)
        return self

    def figure(self) -> Figure:
        """Finish computing, and return the view as a matplotlib figure, to save or restyle."""
        return self.wait()._figure()

    def to_frame(self) -> pd.DataFrame:
        """Finish computing, and return the numbers behind the picture."""
        with self._lock:
            return self.wait()._frame()

    def to_html(self, path: str | os.PathLike[str], *, include_texts: bool = False) -> None:
        """Finish computing, and write one page that works with no Python and no network.

        Of your own data the page holds only what is on screen. ``include_texts=True`` adds the
        texts, words and names of rows that make it playable, for anyone who gets the page to read.
        """
        body = page.fragment(self, fills_page=True, include_texts=include_texts)
        page.write_page(path, type(self).__name__, body)

    def close(self) -> None:
        """Stop computing, free the memory and remove the widget."""
        if self._work is not None:
            self._work.pause()
            # A job that stopped halfway holds its arrays. A fresh one holds nothing.
            self._work = self._shown_work = None if self._work.is_done else Work(self._compute)
        self._release()
        super().close()

    def observe(self, handler: Any, names: Any = traitlets.All, type: Any = "change") -> None:  # noqa: A002
        """Call handler whenever one of the named settings or results changes."""
        super().observe(handler, names, type)
        if self._announcer is not None:
            self._announcer.follow(self, names, is_ready=self._is_finished)

    def set_state(self, sync_data: dict[str, Any]) -> None:
        """Take settings from the browser, where a mistake must be shown rather than raised."""
        with self._showing_errors():
            try:
                with self._settling():
                    super().set_state({k: v for k, v in sync_data.items() if k in self._declared()})
            except ValueError:
                self.send_state(list(self._declared()))
                raise
            self._refresh(at_once=False)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        bundle = super()._repr_mimebundle_(**options)
        if bundle is not None:
            lifetime.note_shown(self)
            self._output_number = next(_OUTPUT_NUMBERS)
            if is_unattended():
                self._publish()
            picture = io.BytesIO()
            self._figure().savefig(picture, format="png", dpi=80)
            bundle[0]["image/png"] = picture.getvalue()
        return bundle

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    @classmethod
    def _declared(cls) -> dict[str, Setting[Any]]:
        """Return the settings: a widget's own first, and then those that it inherits."""
        declared: dict[str, Setting[Any]] = {}
        for base in cls.__mro__:
            for name, member in vars(base).items():
                if isinstance(member, Setting):
                    declared.setdefault(name, member)
        return declared

    @property
    def _is_finished(self) -> bool:
        return self._work is None or self._work.is_done

    @property
    def _is_picture_current(self) -> bool:
        return self._shown_for is self._started_for

    def _inputs(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name, s in self._declared().items() if s.computes}

    def _show(self, scene: Scene, note: str = "") -> None:
        """Send a scene to the browser, with a line for the status bar."""
        self._shown, self._shown_for, self._note = scene, self._started_for, note
        self._shown_work = self._work
        self._n_scenes += 1
        if self._has_own_data and self._off_screen:
            self._on_off_screen()  # first, so that the page never draws the stand-ins
            scene = self._public_scene() | {"sceneNumber": self._n_scenes}
        # nbclient would store the binary arrays of earlier scenes along with the last one's.
        self._scene = encode(scene, as_text if is_unattended() else bytes)
        self._send_status()

    def _refresh(self, *, at_once: bool = True, force: bool = False) -> None:
        """Start computing if an input has changed; at_once waits for the first scene."""
        with self._lock:
            if self._is_settling:
                return
            if self._inputs() == self._started_for and not force:
                self._announce()
                return
            if self._work is not None:
                self._work.pause()
            self._error, self._started_for = "", self._inputs()
            self._work = work = Work(self._compute)
            self._on_resume()
            self._advance(until=(lambda: self._shown_work is work) if at_once else None)
            if is_unattended() and self._output_number is not None:
                self._publish()
            if work.is_paused and self._announcer is not None and self._announcer.has_followers:
                self.wait()  # there is no event loop to finish the work, and observers are waiting

    def _advance(self, until: Callable[[], bool] | None = None) -> None:
        try:
            if self._work is not None:
                self._work.advance(until)
        except BaseException:
            self._go_back()
            raise
        finally:
            self._send_status()
        self._announce()

    def _announce(self) -> None:
        if self._announcer is not None and self._is_finished and not self._is_settling:
            self._announcer.announce(self)

    def _go_back(self) -> None:
        """Return to the picture's settings and work, so that the controls never lie."""
        self._work, self._started_for = self._shown_work, self._shown_for
        self._assign(self._shown_for or {})

    def _on_off_screen(self) -> None:
        """Send the rest of the scene in a message, which a notebook does not store."""
        rest = {key: self._shown[key] for key in self._off_screen if key in self._shown}
        self.send({"sceneNumber": self._n_scenes, "rest": encode(rest, as_text)})

    def _on_set(self, **settings: Any) -> None:
        self.set_state(settings)
        self.send_state(list(settings.keys() & self.keys))  # as they are now, refused or not

    def _on_cancel(self) -> None:
        if self._work is not None:
            self._work.pause()
            if self._shown_work is not self._work:
                self._go_back()

    def _on_resume(self) -> None:
        def take_slice() -> None:
            with self._showing_errors():
                if self._work is work:
                    self._advance()

        if (work := self._work) is not None and work.is_paused:
            work.drive(take_slice)

    def _on_message(self, _: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        result = None
        with self._showing_errors():
            if (action := message["action"]) not in ("set", "off_screen"):
                self._error = ""  # a new attempt; those two leave the last one's message on show
            result = getattr(self, f"_on_{action}")(*buffers, **message["values"])
            self._announce()
        reply = {"reply": message["reply"]}
        if isinstance(result, Download):
            self.send(reply | {"file": result.name, "result": True}, [result.content])
        else:
            self.send(reply | {"result": result})

    def _assign(self, settings: Mapping[str, Any]) -> None:
        """Change settings without computing."""
        with self._settling():
            for name, value in settings.items():
                setattr(self, name, value)

    @contextmanager
    def _settling(self) -> Iterator[None]:
        was_settling, self._is_settling = self._is_settling, True
        try:
            yield
        finally:
            self._is_settling = was_settling

    @contextmanager
    def _showing_errors(self) -> Iterator[None]:
        """Show an exception in the widget: from a callback it would never reach the cell."""
        with self._lock:
            try:
                yield
            except Exception as error:  # noqa: BLE001
                self._error = errors.describe(error)
            self._send_status()

    def _send_status(self) -> None:
        status: dict[str, Any] = {"error": self._error, "note": self._note}
        if (work := self._work) is not None and not work.is_done:
            share, doing = work.progress
            note = f"Unfinished, and paused at: {doing}" if work.is_paused else f"{doing}…"
            status |= {"progress": round(share, 2), "paused": work.is_paused, "note": note}
        self._status = encode(status)

    def _figure(self) -> Figure:
        with self._lock:
            panels = [self._panels[name] for name in self._panels_on_show()]
            is_covered = self.reveal is False
            return draw_panels(panels, self._view(), self._figure_size, is_covered=is_covered)

    def _publish(self) -> None:
        """Store the finished widget as a saved page: once the notebook has run, Python is gone."""
        self._scene = encode(self.wait()._saved_scene(not self._has_own_data), as_text)
        self._saved, self._texts_left_out = True, self._has_own_data

    def _change(self, settings: Mapping[str, Any]) -> None:
        self._assign(settings)
        self._refresh()
        self.wait()
