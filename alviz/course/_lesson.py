"""A lesson's notebook: running it, and turning its cells into HTML.

The page and the deck are both made from one run. docs/teaching.md lists what the metadata of a
notebook and of its cells may hold under "alviz".
"""

import base64
import html
import json
import mimetypes
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mistune
import nbformat
from latex2mathml.converter import convert
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

# Figures are drawn as vectors, with type that the back row can read.
_SET_UP = """
%config InlineBackend.figure_formats = ["svg"]
%config InlineBackend.rc = {"font.size": 15, "figure.figsize": (9, 5)}
"""
_SHOW_AS_HTML = "__import__('alviz.widgets.kit.page').widgets.kit.page.show_as_html(**{!r})"


class NotFetchedError(ValueError):
    """A lesson needs data or a model that is not on this computer, and cannot be downloaded."""


@dataclass(eq=False)
class Lesson:
    """A notebook, with the file that it came from."""

    path: Path
    notebook: Any
    has_run: bool = False

    @classmethod
    def read(cls, path: Path) -> "Lesson":
        """Read a notebook without running it."""
        return cls(path, nbformat.read(path, as_version=4))

    @property
    def title(self) -> str:
        """The first heading."""
        cells = self.notebook.cells
        prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        heading = re.search(r"^# (.+)", prose, re.MULTILINE)
        return heading[1] if heading else self.path.stem

    @property
    def class_number(self) -> int | None:
        """The class that it belongs to. A lesson that has slides and names none is in class 1."""
        has_slides = any(options_of(cell).get("slides") for cell in self.notebook.cells)
        number: int | None = options_of(self.notebook).get("class", 1 if has_slides else None)
        return number

    def run(self) -> None:
        """Fill in the outputs, in an empty folder, so that nobody's journal is published."""
        code = [cell for cell in self.notebook.cells if cell.cell_type == "code"]
        run = nbformat.v4.new_notebook(metadata=self.notebook.metadata)
        run.cells.append(nbformat.v4.new_code_cell(_SET_UP))
        for cell in code:
            cell.outputs = []
            given = json.loads(json.dumps(options_of(cell)))
            saving = {
                "variants": given.get("variants", {}),
                "include_texts": given.get("include_texts") is True,
            }
            run.cells += [nbformat.v4.new_code_cell(_SHOW_AS_HTML.format(saving)), cell]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            try:
                NotebookClient(run, timeout=None, store_widget_state=False).execute(cwd=scratch)
            except CellExecutionError as error:
                if error.ename in ("DownloadError", "EncoderError"):
                    raise NotFetchedError(error.evalue) from None
                raise ValueError(f"{self.path} failed, so it cannot be exported. {error}") from None
        self.has_run = True

    def markdown(self, text: str) -> str:
        """Return Markdown as HTML, with its maths as MathML and its pictures embedded."""
        renderer = _Renderer(self)
        return str(mistune.create_markdown(renderer=renderer, plugins=["math", "table"])(text))

    def picture(self, name: str, description: str) -> str:
        """Return a picture that lies beside the notebook, as HTML."""
        path = self.path.parent / name
        if not path.is_file():
            raise ValueError(f"{self.path} shows the picture {name}, but {path} does not exist.")
        return _image(mimetypes.guess_type(name)[0], path.read_bytes(), description)


def read_lessons(folder: Path) -> list[Lesson]:
    """Read the notebooks whose names start with a number, in order."""
    paths = sorted(folder.glob("[0-9]*.ipynb"))
    if not paths:
        raise ValueError(
            f"{folder} holds no notebook whose name starts with a number, as 01-a.ipynb."
        )
    return [Lesson.read(path) for path in paths]


def options_of(node: Any) -> dict[str, Any]:
    """Return what the metadata of a notebook or of a cell holds for alviz."""
    return dict(node.metadata.get("alviz", {}))


def outputs_of(cell: Any) -> str:
    """Return what a code cell has shown, as HTML."""
    return "".join(map(_output, cell.get("outputs", [])))


def _output(output: Any) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return str(data["text/html"])
    if "image/svg+xml" in data:
        return _image("image/svg+xml", data["image/svg+xml"].encode(), "The figure of this code")
    if "image/png" in data:
        return _image("image/png", base64.b64decode(data["image/png"]), "The figure of this code")
    text = data.get("text/plain") or (output.get("name") == "stdout" and output.text)
    return f"<pre><samp>{html.escape(text)}</samp></pre>\n" if text else ""


def _image(kind: str | None, content: bytes, description: str) -> str:
    source = f"data:{kind};base64,{base64.b64encode(content).decode()}"
    return f'<img alt="{html.escape(description)}" src="{source}">'


class _Renderer(mistune.HTMLRenderer):
    def __init__(self, lesson: Lesson) -> None:
        super().__init__(escape=False)
        self._lesson = lesson

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return super().link(text, re.sub(r"^([\w-]+)\.ipynb", r"\1.html", url), title)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        if ":" in url:
            return super().image(text, url, title)
        return self._lesson.picture(url, html.unescape(mistune.util.striptags(text)))

    def block_quote(self, text: str) -> str:
        task = re.match(r"<p><strong>(Predict|Try|Explain)\.", text)
        kind = f' class="{task[1].lower()}"' if task else ""
        return f"<blockquote{kind}>\n{text}</blockquote>\n"

    def inline_math(self, text: str) -> str:
        return str(convert(text))

    def block_math(self, text: str) -> str:
        return str(convert(text, display="block"))
