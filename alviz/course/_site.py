"""Notebooks as web pages, with their widgets embedded and their maths as MathML.

A cell's metadata may hold, under "alviz":

``variants``
    For a cell that shows a widget: values of settings that need Python. Each combination is
    computed and saved with the page, so that those controls work there.
``on_site``
    Markdown that the page shows in place of the cell; "" leaves it out. A code cell still runs.

A code cell that ends by calling ``check`` is an exercise, and is shown as a task to be done.
"""

import html
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mistune
import nbformat
from latex2mathml.converter import convert
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from alviz.widgets.kit.page import write_page

_MARK = '<meta name="generator" content="alviz export">\n'
_STYLE = """<style>
main { max-width: 76em; margin: auto; line-height: 1.5; }
main > :is(p, ul, ol, blockquote, details, math, table) { max-width: 48em; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; }
main > pre { padding: 0.6em; border-left: 3px solid #888; }
.exercise { max-width: 48em; padding: 0 1em; border: 1px dashed #888; }
main > table, main > div:has(> table) { display: block; overflow-x: auto; }
main > img { max-width: 100%; background: #fff; }
/* Brackets and roots stretch only in a font that is made for formulas. */
math { font-family: "STIX Two Math", "Cambria Math", "Latin Modern Math", "DejaVu Serif", math; }
math[display="block"] { margin: 0.8em 0; padding: 0.2em 0; overflow-x: auto; }
main > blockquote { margin-left: 0; padding-left: 1em; border-left: 4px solid #7b3fbf; }
table { border-collapse: collapse; }
th, td { padding: 0.2em 0.6em; text-align: left; }
nav { display: flex; flex-wrap: wrap; gap: 0.5em 1.5em; margin: 1em 0; }
</style>
"""
_SHOW_AS_HTML = "__import__('alviz.widgets.kit.base').widgets.kit.base.show_as_html({variants!r})"
_CHECK = re.compile(r'\s*^check\("[\d.]+", \w+\)\s*\Z', re.MULTILINE)


class _Renderer(mistune.HTMLRenderer):
    def link(self, text: str, url: str, title: str | None = None) -> str:
        return super().link(text, re.sub(r"^([\w-]+)\.ipynb", r"\1.html", url), title)

    def inline_math(self, text: str) -> str:
        return str(convert(text))

    def block_math(self, text: str) -> str:
        return str(convert(text, display="block"))


_markdown = mistune.create_markdown(renderer=_Renderer(escape=False), plugins=["math", "table"])


def write_site(source: Path, folder: Path) -> Iterator[Path]:
    """Run each numbered notebook in source and write its page, then an index; yield each path."""
    paths = sorted(source.glob("[0-9]*.ipynb"))
    if not paths:
        raise ValueError(
            f"{source} holds no notebook whose name starts with a number, as 01-a.ipynb."
        )
    pages = [folder / f"{path.stem}.html" for path in paths]
    index = folder / "index.html"
    for page in (*pages, index):
        if page.exists() and _MARK.strip().encode() not in page.read_bytes():
            raise ValueError(
                f"{page} was not written by alviz export. Move it, or name another folder."
            )
    folder.mkdir(parents=True, exist_ok=True)

    notebooks = [nbformat.read(path, as_version=4) for path in paths]
    titles = [_title(notebook, path) for notebook, path in zip(notebooks, paths, strict=True)]
    links = [_link(page, title) for page, title in zip(pages, titles, strict=True)]
    for i, page in enumerate(pages):
        menu = f"<nav>{_link(index, 'Contents')}{''.join(links[i + 1 : i + 2])}</nav>\n"
        body = "".join(map(_cell, _execute(notebooks[i], paths[i])))
        write_page(page, titles[i], menu + body, _MARK + _STYLE)
        yield page
    contents = "".join(f"<li>{link}</li>\n" for link in links)
    about = "These lessons need only your browser. Each picture can be played with."
    body = f"<h1>Active learning</h1>\n<p>{about}</p>\n<ul>\n{contents}</ul>\n"
    write_page(index, "Active learning", body, _MARK + _STYLE)
    yield index


def _link(page: Path, text: str) -> str:
    return f'<a href="{html.escape(page.name)}">{html.escape(text)}</a>'


def _title(notebook: Any, path: Path) -> str:
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# (.+)", prose, re.MULTILINE)
    return heading[1] if heading else path.stem


def _execute(notebook: Any, path: Path) -> list[Any]:
    """Run a notebook in an empty folder, so that nobody's journal is resumed and published."""
    cells, notebook.cells = notebook.cells, []
    for cell in cells:
        if cell.cell_type == "code":
            variants = json.loads(json.dumps(_options(cell).get("variants", {})))
            prelude = nbformat.v4.new_code_cell(_SHOW_AS_HTML.format(variants=variants))
            notebook.cells += [prelude, cell]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            NotebookClient(notebook, timeout=None, store_widget_state=False).execute(cwd=scratch)
        except CellExecutionError as error:
            raise ValueError(f"{path} failed, so it cannot be exported. {error}") from None
    ran = iter(notebook.cells[1::2])
    return [next(ran) if cell.cell_type == "code" else cell for cell in cells]


def _options(cell: Any) -> dict[str, Any]:
    return dict(cell.metadata.get("alviz", {}))


def _cell(cell: Any) -> str:
    if cell.cell_type == "markdown" or "on_site" in _options(cell):
        return str(_markdown(_options(cell).get("on_site", cell.source)))
    if _CHECK.search(cell.source):
        task = html.escape(_CHECK.sub("", cell.source))
        return (
            '<div class="exercise"><p>Write the body of this function, on paper or in Python. '
            f"The notebook of this lesson can check it.</p><pre><code>{task}</code></pre></div>\n"
        )
    outputs = "".join(map(_output, cell.get("outputs", [])))
    return f"<pre><code>{html.escape(cell.source)}</code></pre>\n{outputs}"


def _output(output: Any) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return str(data["text/html"])
    if "image/png" in data:
        source = f"data:image/png;base64,{data['image/png']}"
        return f'<img alt="The figure that the code draws" src="{source}">\n'
    text = data.get("text/plain") or (output.get("name") == "stdout" and output.text)
    return f"<pre><samp>{html.escape(text)}</samp></pre>\n" if text else ""
