"""An exception as a sentence for the widget's page, where no traceback is shown."""

import sysconfig
import traceback
from pathlib import Path

_LIBRARIES = tuple(
    {sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")}
    | {str(Path(__file__).parents[2]), "<"}
)


def describe(error: BaseException) -> str:
    """Return the message, with the function and line if the user's own code raised it."""
    is_explained = isinstance(error, ValueError | OSError)
    message = str(error) if is_explained else f"{type(error).__name__}: {error}"
    if (frame := _users_frame(error)) is None:
        return message
    source = f": {frame.line}" if frame.line else "."
    return f"{message}\nIt happened in your function {frame.name}, at line {frame.lineno}{source}"


def _users_frame(error: BaseException | None) -> traceback.FrameSummary | None:
    while error is not None:
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if frame.filename.startswith("<ipython") or not _is_in_library(frame.filename):
                return frame
        error = error.__cause__
    return None


def _is_in_library(filename: str) -> bool:
    # Compiled code names its source by a relative path.
    return filename.startswith(_LIBRARIES) or "site-packages" in filename or ".pyx" in filename
