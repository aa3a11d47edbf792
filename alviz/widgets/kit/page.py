"""Pages that show widgets with no Python and no network."""

import base64
import html
import json
import os
import uuid
import zlib
from pathlib import Path
from typing import Any

from alviz.widgets.kit import assets
from alviz.widgets.kit.scene import encode

LEFT_OUT = ("_esm", "_css", "_scene", "_dom_classes", "layout", "tabbable", "tooltip")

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


def fragment(module: str, state: dict[str, Any]) -> str:
    """Return HTML that shows one widget, given its module and the values of its traits."""
    identifier = f"alviz-{uuid.uuid4().hex}"
    data = script_json({"module": module, "state": encode(state | {"_saved": True}, _pack)})
    return (
        f'<div id="{identifier}"><script type="application/json">{data}</script></div>\n'
        f'<script type="module">{assets.module_source("kit/browser/saved")}\n'
        f'mount(document.getElementById("{identifier}"));</script>\n'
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


def _pack(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content)).decode()
