import os
from contextlib import suppress
from pathlib import Path

import matplotlib as mpl
import platformdirs
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from alviz.datasets._embeddings import DEFAULT_ENCODER
from alviz.datasets._encoder_files import fetch_encoder
from tests.browser.lab import find_browser

mpl.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # before -m selects by the markers
def pytest_collection_modifyitems(items):
    data = os.environ.get("ALVIZ_DATA")
    reasons = {}
    if not (data and Path(data).is_dir()):
        reasons["paper_data"] = "ALVIZ_DATA does not name a folder with the papers' data"
    if not find_browser():
        reasons["browser"] = "no Chromium on PATH: install it, or set ALVIZ_BROWSER"
    for item in items:
        markers = {marker.name for marker in item.iter_markers()}
        if markers & {"browser", "paper_data"} and "smoke" not in markers:
            item.add_marker(pytest.mark.slow)
        for marker, reason in reasons.items():
            if marker in markers:
                item.add_marker(pytest.mark.skip(reason=reason))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def browser_path():
    return find_browser()


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    # Test processes run side by side; BLAS threads on top of that only fight for the cores.
    import scipy.linalg  # noqa: F401

    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session", autouse=True)
def throwaway_cache(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    # Only the encoder and its vectors outlast a run, since they take long to get.
    list(fetch_encoder(DEFAULT_ENCODER))
    with suppress(OSError):  # Windows may forbid links
        lasting = platformdirs.user_cache_path("alviz-tests", ensure_exists=True)
        (cache / "embeddings").symlink_to(lasting, target_is_directory=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ALVIZ_CACHE", str(cache))
        yield
