"""The papers' sets. Every address is redirected to a loopback server before it is opened."""

import gzip
import hashlib
import http.server
import io
import json
import os
import re
import tarfile
import threading
import urllib.parse
import urllib.request
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from alviz import load_corpus, load_table
from alviz.cli import main
from alviz.datasets._named import download as _download
from alviz.datasets._named.catalogue import CORPORA, cache_folder, is_available
from alviz.datasets._named.stored import strip_headers

POST = b"From: a@b.invalid\nSubject: Caf\xe9\n  talk\nOrganization: X\n\nBody\n> Newsgroups: x\nEnd"


@pytest.fixture
def server(monkeypatch, no_downloads):
    """Serve the bytes whose key occurs in the path; anything else is forbidden."""
    files = {}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = next((body for key, body in files.items() if key in self.path), None)
            if body and body.startswith(b"silence"):
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" if b"headers" in body else b"")
                self.rfile.read()  # until the client hangs up
                return
            self.send_response(403 if body is None else 200)
            self.send_header("Content-Length", str(len(body or b"") + (body == b"cut off")))
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, *args):
            pass

    class Redirect(urllib.request.BaseHandler):
        def default_open(self, request):
            path = urllib.parse.urlsplit(request.full_url).path
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            local = f"http://127.0.0.1:{httpd.server_port}{path}"
            return direct.open(local, timeout=request.timeout)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        urllib.request.install_opener(urllib.request.build_opener(Redirect))
        yield files
        httpd.shutdown()


@pytest.fixture
def no_folder(monkeypatch):
    monkeypatch.delenv("ALVIZ_DATA", raising=False)


def as_openml(data_id, arff):
    about = {"url": "http://127.0.0.1/download/7", "md5_checksum": hashlib.md5(arff).hexdigest()}
    reply = json.dumps({"data_set_description": about}).encode()
    return {"download/7": arff, f"json/data/{data_id}": reply}


def test_headers_are_stripped():
    assert strip_headers(POST.decode("latin-1")) == "Café talk\n\nBody\nEnd"


def newsgroups(groups=("sci.med", "sci.space", "rec.autos", "rec.motorcycles"), mode="w:gz"):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode=mode) as tar:
        for group in (*groups, "alt.other"):
            for split in ("train", "test"):
                member = tarfile.TarInfo(f"20news-bydate-{split}/{group}/1")
                member.size = len(POST)
                tar.addfile(member, io.BytesIO(POST))
    return archive.getvalue()


def serve_newsgroups(server, monkeypatch, archive):
    server["5975967"] = archive
    monkeypatch.setattr(_download, "NEWSGROUPS_SHA256", hashlib.sha256(archive).hexdigest())


@pytest.mark.parametrize(
    ("file", "mode"), [("20news-bydate.tar.gz", "w:gz"), ("20newsbydate (1).tar", "w")]
)
def test_an_archive_saved_from_a_browser_needs_no_download(save, tmp_path, monkeypatch, file, mode):
    monkeypatch.setenv("ALVIZ_DATA", str(tmp_path))
    save(newsgroups(mode=mode)[:200], file)
    with pytest.raises(ValueError, match=f"(?s){re.escape(file)}.*in a browser"):
        load_corpus("med-space")
    save(newsgroups(mode=mode), file)
    assert is_available("med-space")
    assert load_corpus("med-space").texts == ("Café talk\n\nBody\nEnd",) * 4
    with pytest.raises(ValueError, match=r"lacks comp\.sys"):
        load_corpus("ibm-mac")


@pytest.mark.parametrize("name", ["flare", "heart"])
@pytest.mark.parametrize("reply", [b"silence", b"silence after the headers"])
def test_a_silent_server_is_given_up(server, no_folder, monkeypatch, name, reply):
    monkeypatch.setattr(_download, "_TIMEOUT", 0.05)
    server["/"] = reply
    with pytest.raises(ValueError, match="timed out"):
        load_table(name)
    assert list(cache_folder().iterdir()) == []


def test_fetch_goes_on_after_a_failure_and_later_gets_only_the_rest(
    server, no_folder, monkeypatch, capsys
):
    def fetch():
        status, (out, err) = main(["fetch"]), capsys.readouterr()
        return status, re.findall(r"(\S+): missing", out), err

    arff = b"@relation r\n@attribute a real\n@attribute c {x,y}\n@data\n1,x\n5,y\n"
    monkeypatch.setattr(_download, "PAPER_TABLES", ("heart", "pima"))
    monkeypatch.setattr(_download, "DOWNLOADED_CORPORA", ("med-space", "autos-motorcycles"))
    for name, data_id in ("heart", 53), ("pima", 37):
        monkeypatch.setitem(_download.OPENML, name, (data_id, (2, 2)))
    server.update(as_openml(37, arff) | {"5975967": b"cut off"})
    status, missing, errors = fetch()
    assert (status, missing) == (1, ["heart", "med-space", "autos-motorcycles"])
    assert errors.count("in a browser") == 1
    server.clear()
    server.update(as_openml(53, arff))
    serve_newsgroups(server, monkeypatch, newsgroups())
    assert fetch() == (0, [], "")
    server.clear()
    assert load_table("pima").y.tolist() == ["x", "y"]


def test_newsgroups_are_downloaded_once_for_all_corpora(server, no_folder, monkeypatch):
    serve_newsgroups(server, monkeypatch, newsgroups())
    assert not is_available("med-space")
    corpus = load_corpus("med-space")
    assert corpus.texts == ("Café talk\n\nBody\nEnd",) * 4
    assert corpus.y.tolist() == ["med", "med", "space", "space"]
    assert "not" in corpus.stop_words
    server.clear()
    assert is_available("autos-motorcycles")
    assert load_corpus("autos-motorcycles").index[0] == "rec.autos/test/1"


@pytest.mark.parametrize("first_reply", [None, b"another file"])
def test_newsgroups_have_a_second_source(server, no_folder, monkeypatch, first_reply):
    serve_newsgroups(server, monkeypatch, newsgroups())
    server.update({"~jason": server["5975967"], "5975967": first_reply})
    assert load_corpus("med-space").y.tolist() == ["med", "med", "space", "space"]


def test_openml_table_is_checked_and_cached(server, no_folder, monkeypatch):
    arff = b"@relation r\n@attribute a real\n@attribute c {x,y}\n@data\n1,x\n?,y\n5,x\n"
    server.update(as_openml(37, arff))
    with pytest.raises(ValueError, match=r"shape \(3, 2\), not \(768, 9\)"):
        load_table("pima")
    monkeypatch.setitem(_download.OPENML, "pima", (37, (3, 2)))
    server["download/7"] = arff.replace(b"5", b"6")
    with pytest.raises(ValueError, match="md5 checksum"):
        load_table("pima")
    server["download/7"] = arff
    assert load_table("pima", scale=False).X.tolist() == [[1], [3], [5]]
    server.clear()
    assert load_table("pima").y.tolist() == ["x", "y", "x"]


@pytest.mark.parametrize("reply", [None, b"something else", b"cut off"])
@pytest.mark.parametrize(
    ("name", "address"),
    [
        *(("ibm-mac", url) for url in _download.NEWSGROUPS_URLS),
        ("banking", _download.BANKING_URL),
        ("movies", _download.MOVIES_URL),
        ("flare", _download.FLARE_URL),
        ("heart", "www.openml.org/api/v1/json/data/53"),
    ],
)
def test_a_failed_download_says_what_to_do_and_leaves_nothing(
    server, no_folder, name, address, reply
):
    server["/"] = reply
    with pytest.raises(ValueError, match=rf"(?s){re.escape(address)}.*ALVIZ_DATA"):
        (load_corpus if name in CORPORA else load_table)(name)
    assert list(cache_folder().iterdir()) == []


def test_a_damaged_stored_file_is_named(save, tmp_path, monkeypatch):
    monkeypatch.setenv("ALVIZ_DATA", str(tmp_path))
    for part in ("neg", "pos"):
        save(gzip.compress(b'{"id": 1, "text": "fine"}')[:-9], f"text/movies-{part}.jsonl.gz")
    with pytest.raises(ValueError, match=r"movies-neg.jsonl.gz is damaged"):
        load_corpus("movies")


@pytest.mark.paper_data
@pytest.mark.parametrize(
    ("name", "sizes", "n_attributes"),
    [
        ("cleve", [138, 165], 13),
        ("crx", [307, 383], 15),
        ("flare", [182, 884], 10),
        ("german", [300, 700], 20),
        ("heart", [120, 150], 13),
        ("hepatitis", [32, 123], 19),
        ("pima", [268, 500], 8),
    ],
)
def test_paper_tables(name, sizes, n_attributes):
    table = load_table(name)
    assert sorted(Counter(table.y).values()) == sizes
    assert len({feature.partition("=")[0] for feature in table.feature_names}) == n_attributes
    assert np.isfinite(table.X).all()


@pytest.mark.paper_data
@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("movies", {"neg": 1000, "pos": 1000}),
        ("ibm-mac", {"ibm": 982, "mac": 963}),
        ("baseball-hockey", {"baseball": 994, "hockey": 999}),
        ("med-space", {"med": 990, "space": 987}),
        ("autos-motorcycles", {"autos": 990, "motorcycles": 996}),
    ],
)
def test_paper_corpora(name, sizes):
    corpus = load_corpus(name)
    assert Counter(corpus.y) == sizes
    assert not re.search(r"(?m)^(From|Organization|Newsgroups):", "\n".join(corpus.texts))


@pytest.mark.paper_data
def test_real_upstream_files_give_the_stored_sets(server, monkeypatch):
    upstream = Path(os.environ["ALVIZ_DATA"], "upstream")
    stored = {name: load_table(name) for name in ("flare", "cleve", "crx", "hepatitis")}
    movies, banking = load_corpus("movies"), load_corpus("banking")
    assert (len(banking), len(set(banking.y))) == (10_003, 77)
    server["banking_data/train.csv"] = (upstream / "banking77-train.csv").read_bytes()
    monkeypatch.delenv("ALVIZ_DATA")
    for file in ("flare.data2", "movie_reviews.zip"):
        server[file] = (upstream / file).read_bytes()
    arffs = {
        "cleve": (49, "heart.c.arff"),
        "crx": (29, "credit.a.arff"),
        "hepatitis": (55, "hepatitis.arff"),
    }
    for name, table in stored.items():
        if name in arffs:
            data_id, file = arffs[name]
            server.update(as_openml(data_id, (upstream / file).read_bytes()))
        fetched = load_table(name)
        np.testing.assert_array_equal(fetched.X, table.X)
        assert fetched.y.tolist() == table.y.tolist()
    assert load_corpus("movies").texts == movies.texts
    fetched = load_corpus("banking")
    assert (fetched.texts, fetched.y.tolist()) == (banking.texts, banking.y.tolist())
