"""The form for a file of the user's own. What it leaves open is asked, and is no error."""

import csv

from alviz._labels import ClassesNeededError
from alviz.datasets._reading.columns import TextColumnNeededError
from alviz.widgets.kit.scene import Scene

_ASK_FOR_CLASSES = (
    "The file was read. Which classes do you want to sort it into? "
    "Type them all, with commas between, and press Enter."
)
_ASK_FOR_TEXT = (
    "Several columns hold text. Press Enter to join them, or first delete those you do not want."
)


def split_at_commas(typed: str) -> list[str]:
    """Return the names in a box. One that holds a comma can be put in quotation marks."""
    return [
        name.strip() for name in next(csv.reader([typed], skipinitialspace=True)) if name.strip()
    ]


def question_for(error: BaseException) -> Scene | None:
    """Return what the form should ask, if an answer would mend this error."""
    if isinstance(error, ClassesNeededError):
        return {"message": _ASK_FOR_CLASSES, "box": "classes", "value": ""}
    if isinstance(error, TextColumnNeededError):
        titles = ", ".join(f'"{t}"' if "," in str(t) else str(t) for t in error.titles)
        return {"message": _ASK_FOR_TEXT, "box": "text column", "value": titles}
    return None
