"""Pages that show widgets with no Python and no network."""

import base64
import html
import itertools
import json
import os
import re
import uuid
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from alviz._host import shell
from alviz.widgets.kit import assets
from alviz.widgets.kit.scene import encode

Variants: TypeAlias = Mapping[str, Sequence[Any]]  # the values to save, for some settings

# The traits that only a notebook needs.
_LEFT_OUT = re.compile(r"_model|_view|_any|(_esm|_css|_dom_classes|layout|tabbable|tooltip)$")

# The stand-ins for JupyterLab's theme, which follow the reader's system.
_PAGE_STYLE = """
:root { color-scheme: light dark; }
@media (prefers-color-scheme: dark) {
  :root { --jp-layout-color0: #111; --jp-ui-font-color0: #fff; }
}
body {
  margin: 0.5em; font-family: system-ui, sans-serif;
  color: var(--jp-ui-font-color0, #111); background: var(--jp-layout-color0, #fff);
}
"""


def fragment(
    widget: Any,
    variants: Variants | None = None,
    *,
    fills_page: bool = False,
    include_texts: bool = False,
) -> str:
    """Return a widget as a piece of a page.

    variants gives values for settings that need Python. Every combination of them is computed
    and saved, so that their controls work in the page. A follower takes its leader's.
    """
    if widget._leader is None:
        widget._page_variants = variants or {}
    with widget._lock:
        state = _with_variants(widget, include_texts)
        traits = {name: getattr(widget, name) for name in widget.keys if not _LEFT_OUT.match(name)}
    about = {
        "_saved": True,
        "_fills_page": fills_page,
        "_class_name": type(widget).__name__,
        "_leader_identity": widget._leader and widget._leader._identity,
    }
    identifier = f"alviz-{uuid.uuid4().hex}"
    data = script_json({"module": widget._esm, "state": encode(traits | state | about, _pack)})
    return (
        f'<div id="{identifier}"><script type="application/json">{data}</script></div>\n'
        f'<script type="module">{assets.module_source("kit/browser/saved")}\n'
        f'mount(document.getElementById("{identifier}"));</script>\n'
    )


def show_as_html(variants: Variants, *, include_texts: bool) -> None:
    """Have this kernel show widgets as pieces of a saved page, with these variants of settings."""
    formatter = shell().display_formatter.mimebundle_formatter
    base = "alviz.widgets.kit.base.Widget"
    formatter.pop(base, None)  # or IPython would keep the earlier cell's choice of texts
    formatter.for_type(
        base,
        lambda widget, **_: {"text/html": fragment(widget, variants, include_texts=include_texts)},
    )


def script_json(value: Any) -> str:
    """Return JSON with no "<" in it, so that no text of the user's can end the script around it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def write_page(path: str | os.PathLike[str], title: str, body: str, head: str = "") -> None:
    """Write a whole page around the given HTML."""
    Path(path).write_text(
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>{html.escape(title)}</title>\n<link rel="icon" href="data:,">\n'
        f"<style>{_PAGE_STYLE}{assets.style_sheet()}</style>\n{head}</head>\n"
        f"<body>\n<main>\n{body}</main>\n</body>\n</html>\n",
        encoding="utf-8",
    )


def _with_variants(widget: Any, include_texts: bool) -> dict[str, Any]:
    """Return the widget's finished state, with that of each variant."""
    leader = widget._leader or widget
    present = {name: getattr(leader, name) for name in leader._page_variants}
    offered = {
        name: [*values] if present[name] in values else [present[name], *values]
        for name, values in leader._page_variants.items()
    }
    saved = []
    try:
        for values in itertools.product(*offered.values()) if offered else ():
            leader._change(dict(zip(offered, values, strict=True)))
            saved.append({"values": values, "state": _finished_state(widget, include_texts)})
    finally:
        leader._change(present)
    return _finished_state(widget, include_texts) | {"_offered": offered, "_variants": saved}


def _finished_state(widget: Any, include_texts: bool) -> dict[str, Any]:
    is_private = widget._has_own_data and not include_texts
    scene = widget.wait()._saved_scene(not is_private)
    return {"_scene": scene, "_status": widget._status, "_texts_left_out": is_private}


def _pack(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content)).decode()
