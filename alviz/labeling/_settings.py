"""A session's settings: those of a new journal, and what a later call changes."""

import numbers
from collections.abc import Mapping
from typing import Any, TypeAlias

from alviz._checks import check_choice
from alviz._labels import is_missing
from alviz.dual._semantic import SemanticGRADS
from alviz.dual._split import as_seed, choose_test_rows
from alviz.labeling._answer_log import AnswerLog
from alviz.labeling._batch_learner import BatchLearner
from alviz.labeling._classes import check_kept, checked_classes, class_of, true_codes, with_more
from alviz.labeling._embeddings import SEMANTIC
from alviz.labeling._journal import Record
from alviz.labeling._word_learner import WordLearner

Learner: TypeAlias = WordLearner | BatchLearner


def specified(settings: Mapping[str, Any]) -> Record:
    """Leave out the settings that are None, but for those where None means that there is none."""
    settings = without_auto(settings)
    return {k: v for k, v in settings.items() if v is not None or k in ("budget", "encoder")}


def without_auto(settings: Mapping[str, Any]) -> Record:
    """Leave out ``encoder="auto"``, which stands for the journal's encoder or the default."""
    is_auto = isinstance(encoder := settings.get("encoder"), str) and encoder == "auto"
    return {k: v for k, v in settings.items() if not (is_auto and k == "encoder")}


def checked(learner: Learner, given: Record, settings: Record) -> Record:
    """Return those of the given settings that can change, as a journal holds them."""
    asked: Record = {}
    classes = settings["classes"]
    if "classes" in given:
        classes = checked_classes(given["classes"], learner.log.labels_in_data or classes)
        asked["classes"] = classes = sorted(classes) if learner.SORTS_CLASSES else classes
    asked |= learner.check(given, classes)
    if "encoder" in given:
        asked |= learner.embeddings.setting(given["encoder"])
    elif isinstance(given.get("model"), SemanticGRADS):
        asked |= learner.embeddings.setting(given["model"].encoder)
    elif asked.get("model", {}).get("type") == SEMANTIC and "encoder" not in settings:
        asked |= learner.embeddings.setting(True)
    return asked


def _differing(asked: Record, before: Record) -> Record:
    return {k: v for k, v in asked.items() if k not in before or v != before[k]}


def changes_in(learner: Learner, given: Record) -> Record:
    """Return those of the given settings that differ from the ones in force."""
    for name in given:
        check_choice(name, "A setting that can change", learner.CHANGEABLE)
    log, settings = learner.log, learner.log.settings
    changes = _differing(checked(learner, given, settings), settings)
    check_kept(settings | changes, log.labels_in_data, log.labels_in_answers)
    return changes


def begin(learner: Learner, given: Record, like: AnswerLog | None) -> None:
    """Begin a new journal's lines. It takes on like's classes and changeable settings."""
    log = learner.log
    classes = log.labels_in_data if like is None else like.replay.class_arguments[0]
    arguments = checked(learner, {"classes": classes} | given, {"classes": []})
    settings = dict(arguments)
    if like is not None:
        kept = {*arguments, "renamed", "encoder"} - {"max_words"}
        settings |= {name: value for name, value in like.settings.items() if name in kept}
    check_kept(settings, log.labels_in_data, ())
    truth = true_codes(log.data.y, len(log.data), settings)
    settings.setdefault("seed", as_seed(given.get("random_state", 0)))
    fixed = learner.fixed_settings(given | settings, truth)
    overruled = _differing(arguments, settings)
    more = {} if like is None else {"arguments": overruled, "class_keys": like.class_keys}
    is_random = isinstance(given.get("test_size"), numbers.Real | None)
    log.begin(settings | fixed, is_random=is_random, **more)


def on_resuming(learner: Learner, given: Record) -> list[Record]:
    """Return the records that bring a journal's settings up to this call.

    An argument counts only if it differs from the last call's, so running the same call again
    does not take back a change made in mid-session.
    """
    log, replay, records = learner.log, learner.log.replay, []
    changes = _differing(checked(learner, given, replay.settings), replay.arguments)
    # A model's name stands for the stored model, even if that kind has gained a setting since.
    if (
        isinstance(given.get("model"), str)
        and replay.arguments["model"].items() <= changes.get("model", {}).items()
    ):
        del changes["model"]
    if changes.get("classes") in replay.class_arguments:
        del changes["classes"]
    if changes:
        records.append({"event": "settings", "settings": changes, "on_opening": True})
    settings = replay.settings | changes
    new = [label for label in log.labels_in_data if class_of(label, settings) is None]
    if new and "classes" not in given:
        gained = checked(learner, {"classes": with_more(settings["classes"], new)}, settings)
        records.append({"event": "settings", "settings": gained})
        settings |= gained
    check_kept(settings, log.labels_in_data, log.labels_in_answers)
    # A fully labelled file is for practice, until it gains rows that need a label.
    is_new = replay.fingerprint != log.identities.fingerprint and "use_labels" not in given
    if is_new and learner.is_practice and log.data.y is not None and is_missing(log.data.y).any():
        ended = {"use_labels": True} if "use_labels" in settings else {"practice": False}
        records.append({"event": "settings", "settings": ended})
    return records


def ignored(learner: Learner, given: Record) -> list[str]:
    """Name the arguments that differ from what a resumed journal has fixed."""
    log, names = learner.log, []
    seed, size, settings = given.get("random_state"), given.get("test_size"), log.settings
    is_fixed = "random_state" not in learner.CHANGEABLE
    if is_fixed and isinstance(seed, numbers.Integral) and seed != settings["seed"]:
        names.append("random_state")
    if size is not None and log.lines[0]["size"] == len(log.data):
        strata = true_codes(None, len(log.data), settings)
        if len(choose_test_rows(size, strata, 0)) != len(settings["test_rows"]):
            names.append("test_size")
    if "use_labels" in given and given["use_labels"] != settings["use_labels"]:
        names.append("use_labels")
    return names
