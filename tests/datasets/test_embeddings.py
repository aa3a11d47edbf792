import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import constants
from numpy.testing import assert_allclose, assert_array_equal

from alviz._steps import finish
from alviz.datasets import _embeddings, _encoder_files
from alviz.datasets._embeddings import DEFAULT_ENCODER, Encoder, find_encoder
from alviz.datasets._encoder_files import EncoderError, encoder_files, fetch_encoder

TEXTS = ["My parcel is late", "The delivery has been delayed", "Zebras sleep standing up"]
COMMIT = "c" * 40


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ALVIZ_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A model hub on this machine, which serves the real encoder as "owner/model"."""
    names = "tokenizer.json", "onnx/model.onnx"
    files = dict(zip(names, encoder_files(DEFAULT_ENCODER), strict=True))
    state = SimpleNamespace(files=files, status=200, answering=threading.Event(), requests=[])
    state.answering.set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            state.answering.wait()
            if file := state.files.get(name := self.path.partition(f"resolve/{COMMIT}/")[2]):
                body = file.read_bytes()
            else:
                siblings = [{"rfilename": name} for name in state.files]
                body = json.dumps({"id": "owner/model", "sha": COMMIT, "siblings": siblings})
                body = body.encode()
            self.send_response(state.status)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", f'"{len(name)}"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        def do_HEAD(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield state
        state.answering.set()
        server.shutdown()


def test_the_real_encoder_knows_what_texts_mean():
    vectors = find_encoder()([*TEXTS, " ", "half a pair: \ud83d"])
    assert_allclose(np.linalg.norm(vectors, axis=1), [1, 1, 1, 0, 1], atol=1e-6)
    assert vectors[0] @ vectors[1] > 0.5 > 0.2 > vectors[0] @ vectors[2]


def test_a_vector_does_not_depend_on_the_other_texts(cache):
    encoder, others = find_encoder(), ["word " * 300, "a"]
    assert_array_equal(finish(encoder.embedding([*others, TEXTS[0]]))[-1], encoder(TEXTS[:1])[0])


def test_the_end_of_a_long_text_is_read():
    start = "The committee met again on Tuesday. " * 50
    zebras, parcels, zebra = find_encoder()(
        [start + f"{TEXTS[2]}. " * 30, start + f"{TEXTS[0]}. " * 30, "zebra"]
    )
    assert zebras @ zebra > parcels @ zebra + 0.1


def test_a_cancelled_embedding_goes_on_from_a_cache_that_holds_no_text(cache, monkeypatch):
    encoder, read = find_encoder(), []
    expected, embed = encoder(TEXTS)[[0, 1, 2, 0]], Encoder.__call__
    monkeypatch.setattr(Encoder, "__call__", lambda *a: read.extend(a[1]) or embed(*a))
    clock = iter(np.arange(100) * 0.06)  # so that a step has time for one text
    monkeypatch.setattr(_embeddings, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    assert next(filter(None, encoder.embedding(TEXTS))) == 1 / 3
    assert list(filter(None, encoder.embedding(TEXTS))) == [2 / 3, 1]
    assert_array_equal(finish(encoder.embedding([*TEXTS, TEXTS[0]])), expected)
    assert sorted(read) == sorted(TEXTS)
    (file,) = (cache / "embeddings").iterdir()
    assert b"parcel" not in file.read_bytes()


def test_a_damaged_or_unwritable_cache_costs_only_time(cache):
    encoder = find_encoder()
    expected = finish(encoder.embedding(TEXTS))
    next((cache / "embeddings").iterdir()).write_bytes(b"not a database" * 100)
    assert_array_equal(finish(encoder.embedding(TEXTS)), expected)
    shutil.rmtree(cache)
    cache.touch()
    assert_array_equal(finish(encoder.embedding(TEXTS)), expected)


def test_another_model_is_pinned_downloaded_once_and_sent_no_text(hub, cache):
    encoder = find_encoder("owner/model")
    assert (encoder.name, len(hub.requests)) == (f"owner/model@{COMMIT}", 1)
    hub.answering.clear()
    steps = encoder.embedding(TEXTS)
    assert next(steps) == 0  # the caller is not held up by the download
    hub.answering.set()
    vectors = finish(steps)
    assert vectors[0] @ vectors[1] > 0.5
    assert all(path.endswith(("owner/model", COMMIT, *hub.files)) for path in hub.requests)
    hub.requests.clear()
    assert find_encoder("owner/model") == find_encoder(encoder.name) == encoder
    assert list(fetch_encoder(encoder.name)) == [("owner/model", None)]
    assert hub.requests == []


def test_a_silent_hub_is_given_up(hub, monkeypatch):
    monkeypatch.setattr(_encoder_files, "HUB_PATIENCE", 0.05)
    hub.answering.clear()
    with pytest.raises(EncoderError, match=r"did not answer.*alviz fetch"):
        find_encoder()


@pytest.mark.parametrize("status", [403, 404, 503])
def test_a_refusing_hub_is_asked_once(hub, status):
    hub.status = status
    with pytest.raises(EncoderError, match=rf"{status}.*alviz fetch"):
        find_encoder()
    assert len(hub.requests) == 1
    assert str(status) in next(fetch_encoder(DEFAULT_ENCODER))[1]


def test_a_model_without_an_onnx_network_is_refused(hub):
    del hub.files["onnx/model.onnx"]
    with pytest.raises(EncoderError, match="not an ONNX encoder"):
        find_encoder("owner/model")


def test_a_folder_is_known_by_its_files(tmp_path):
    folder = tmp_path / "mine@home"
    folder.mkdir()
    for file, name in zip(
        encoder_files(DEFAULT_ENCODER), ("tokenizer.json", "model.onnx"), strict=True
    ):
        shutil.copyfile(file, folder / name)
    encoder = find_encoder(folder)
    assert_array_equal(find_encoder(encoder.name)(TEXTS), find_encoder()(TEXTS))
    (folder / "model.onnx").write_bytes(b"cut off")
    with pytest.raises(EncoderError, match="has changed"):
        find_encoder(encoder.name)
    with pytest.raises(EncoderError, match="Could not run"):
        find_encoder(folder)(TEXTS)
    shutil.rmtree(folder)
    with pytest.raises(EncoderError, match="neither a folder nor"):
        find_encoder(encoder.name)


def test_a_function_is_not_cached_and_must_be_given_again(cache):
    encoder = find_encoder(lambda texts: [[len(text), 4] for text in texts])
    assert_allclose(finish(encoder.embedding(["abc", ""] * 50)), [[0.6, 0.8], [0, 0]] * 50)
    assert not cache.exists()
    with pytest.raises(EncoderError, match="Pass it again"):
        find_encoder(encoder.name)


@pytest.mark.parametrize("result", [None, [1, 2, 3], [[1]], [[np.nan]] * 3, [[1], [2], []], TEXTS])
def test_a_function_that_returns_no_vectors_is_refused(result):
    with pytest.raises(EncoderError, match="a row of finite numbers for each text"):
        find_encoder(lambda _: result)(TEXTS)


@pytest.mark.slow
def test_telemetry_is_off_before_the_libraries_load():
    program = """if True:
        import os, sys
        switches = {"onnxruntime": "ORT", "huggingface_hub": "HF_HUB"}
        def report(event, details):
            if event == "import" and details[0] in switches:
                print(os.environ.get(switches.pop(details[0]) + "_DISABLE_TELEMETRY"))
        sys.addaudithook(report)
        from alviz.datasets._embeddings import find_encoder
        find_encoder()(["text"])
    """
    env = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    command = [sys.executable, "-c", program]
    assert subprocess.check_output(command, env=env).split() == [b"1", b"1"]
