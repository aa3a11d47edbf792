"""The answers that the other answers contradict."""

import numpy as np
import pandas as pd

from alviz._checks import Floats, Ints
from alviz.labeling._answer_log import AnswerLog


def doubtful_labels(log: AnswerLog, rows: Ints, chances: Floats) -> pd.DataFrame:
    """Return the answers to which another class is preferred, the least probable first.

    ``chances`` holds the probabilities of the ``rows``, each from a fit that lacked its label.
    """
    of_row, numbers, found = dict(zip(rows.tolist(), chances, strict=True)), log.class_numbers, {}
    for index, answer in enumerate(log.answers):
        if answer.row in of_row and answer.label is not None:
            own, best = of_row[answer.row][numbers[answer.label]], np.argmax(of_row[answer.row])
            if of_row[answer.row][best] > own:
                found[index] = answer.row, answer.text, answer.label, log.classes[best], own
    columns = ["row", "text", "label", "suggested", "probability"]
    frame = pd.DataFrame(list(found.values()), pd.Index(found, int, name="answer"), columns)
    return frame.sort_values("probability", kind="stable")
