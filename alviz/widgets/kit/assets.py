"""A widget's JavaScript and CSS, each as the one text that anywidget loads."""

import re
from functools import cache
from pathlib import Path

WIDGETS = Path(__file__).resolve().parents[1]

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


@cache
def module_source(name: str | Path) -> str:
    """Return widgets/<name>.js with the modules it imports linked in, each in a scope of its own.

    anywidget serves a module from a blob address, where relative imports cannot resolve.
    Only ``import { … } from "./…"`` and ``export`` on a declaration are understood.
    """
    linked: dict[Path, str] = {}

    def link_imports(path: Path) -> str:
        def replace(statement: re.Match[str]) -> str:
            target = (path.parent / statement[2]).resolve()
            if target not in linked:
                source = link_imports(target)
                names = ", ".join(name for _, name in _EXPORT.findall(source))
                body = _EXPORT.sub(r"\1", source)
                scope = f"(() => {{\n{body}return {{ {names} }};\n}})()"
                linked[target] = f"const ${len(linked)} = {scope};\n"
            return f"const {statement[1].replace(' as ', ': ')} = ${list(linked).index(target)};"

        return _IMPORT.sub(replace, path.read_text(encoding="utf-8"))

    entry = link_imports(WIDGETS / f"{name}.js")
    return "".join(linked.values()) + entry


@cache
def style_sheet() -> str:
    """Return all the CSS. It is one sheet so that the order of widgets on a page cannot matter."""
    paths = [
        path
        for pattern in ("kit/browser/*.css", "*_kit/*.css", "*/style.css")
        for path in sorted(WIDGETS.glob(pattern))
    ]
    return "".join(path.read_text(encoding="utf-8") for path in paths)
