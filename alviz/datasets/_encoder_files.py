"""Finding a pretrained encoder's two files, on the model hub or in a folder."""

import hashlib
import os
import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

TOKENIZER = "tokenizer.json"
NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # the first found is run
HUB_PATIENCE = 4.0  # seconds

_HUB_NAME = r"\w[\w.-]*/[\w.-]+"
_REMEDY = "Run `alviz fetch` with a network, or pass encoder= a folder, or None for words alone."
_Result = TypeVar("_Result")


class EncoderError(ValueError):
    """An encoder cannot be had, or cannot be run."""


def pinned_name(source: str) -> str:
    """Return a folder's path or a model's name, then "@" and what identifies its present files."""
    place, revision = _parts(source)
    folder = Path(place).expanduser()
    if folder.is_dir():
        digest = hashlib.sha256()
        for file in _in_folder(folder):
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        if revision not in ("", digest.hexdigest()[:40]):
            raise EncoderError(f"The encoder in {place} has changed. Put its former files back.")
        return f"{folder.resolve()}@{digest.hexdigest()[:40]}"
    if not re.fullmatch(_HUB_NAME, place):
        raise EncoderError(
            f"encoder={place!r} is neither a folder nor a model's name, such as 'owner/model'."
        )
    if stored := _stored(place, revision):
        return f"{place}@{stored[0].parent.name}"
    try:
        commit, _ = in_background(lambda: _on_hub(place, revision)).result(HUB_PATIENCE)
    except TimeoutError:
        raise EncoderError(f"The model hub did not answer about {place}. {_REMEDY}") from None
    return f"{place}@{commit}"


def encoder_files(name: str) -> tuple[Path, Path]:
    """Return the tokenizer and the network that a pinned name stands for, downloaded if need be."""
    place, revision = _parts(name)
    if Path(place).is_absolute():
        return _in_folder(Path(_parts(pinned_name(name))[0]))
    if stored := _stored(place, revision):
        return stored
    _, network = _on_hub(place, revision)
    try:
        files = [_hub().hf_hub_download(place, f, revision=revision) for f in (TOKENIZER, network)]
    except Exception as error:  # the hub passes on the errors of whichever HTTP library it uses
        raise EncoderError(f"Could not download the encoder {place}: {error}. {_REMEDY}") from error
    return Path(files[0]), Path(files[1])


def needs_download(name: str) -> bool:
    """Tell whether a pinned name stands for a model on the hub that is not on this machine."""
    place, revision = _parts(name)
    return bool(re.fullmatch(_HUB_NAME, place)) and not _stored(place, revision)


def fetch_encoder(name: str) -> Iterator[tuple[str, str | None]]:
    """Download an encoder, however slow the hub is. Yield its model's name, and why it failed."""
    try:
        encoder_files(name)
    except EncoderError as error:
        yield _parts(name)[0], str(error)
    else:
        yield _parts(name)[0], None


def in_background(work: Callable[[], _Result]) -> "Future[_Result]":
    """Start work that waits for the network. Unlike an executor's, it cannot hold up an exit."""
    future: Future[_Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _parts(source: str) -> tuple[str, str]:
    match = re.fullmatch(r"(.+)@([\w.-]+)", source)
    return (match[1], match[2]) if match and not Path(source).is_dir() else (source, "")


def _in_folder(folder: Path) -> tuple[Path, Path]:
    networks = [folder / file for file in NETWORKS if (folder / file).is_file()]
    if not networks or not (folder / TOKENIZER).is_file():
        raise _lacks_files(str(folder))
    return folder / TOKENIZER, networks[0]


def _stored(model: str, revision: str) -> tuple[Path, Path] | None:
    """Look for the files among the hub's downloads, without the network."""
    folder = Path(_hub().constants.HF_HUB_CACHE, f"models--{model.replace('/', '--')}", "snapshots")
    for snapshot in sorted(folder.glob(revision or "*"), key=os.path.getmtime, reverse=True):
        with suppress(EncoderError):
            return _in_folder(snapshot)
    return None


def _on_hub(model: str, revision: str) -> tuple[str, str]:
    """Ask the hub for the revision's commit, and for the first of the networks that it has."""
    hub = _hub()
    try:
        about = hub.HfApi().model_info(model, revision=revision or None, timeout=60)
    except Exception as error:  # as above
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise EncoderError(f"Could not get the encoder {model}: {reason}. {_REMEDY}") from error
    files = {file.rfilename for file in about.siblings}
    if TOKENIZER not in files or files.isdisjoint(NETWORKS):
        raise _lacks_files(model)
    return about.sha, next(file for file in NETWORKS if file in files)


def _lacks_files(place: str) -> EncoderError:
    return EncoderError(
        f"{place} is not an ONNX encoder: it needs {TOKENIZER} and one of {', '.join(NETWORKS)}. "
        "To use another kind, pass encoder= a function from texts to vectors."
    )


def _hub() -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        import huggingface_hub.constants
    except ImportError as error:  # it is not installed in a browser's Python
        raise EncoderError(f"A pretrained encoder cannot run here: {error}.") from error
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True  # in case it was imported earlier
    return huggingface_hub
