import pytest

from tests.browser import lab


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.browser)
    item.add_marker(pytest.mark.xdist_group("browser"))  # one worker, so one server


@pytest.fixture(scope="package")
def browser(browser_path):
    with lab.chromium(browser_path) as browser:
        yield browser


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with lab.serve(tmp_path_factory.mktemp("lab")) as server:
        yield server


@pytest.fixture(scope="package")
def shared_notebook(browser, server):
    notebook = lab.Notebook(browser, server)
    yield notebook
    notebook.close()


@pytest.fixture
def notebook(shared_notebook):
    """An empty notebook in JupyterLab. Its kernel is shared, so that imports happen once."""
    yield shared_notebook
    shared_notebook.run("import ipywidgets; ipywidgets.Widget.close_all()")
    errors, shared_notebook.errors = shared_notebook.errors, []
    assert not errors


@pytest.fixture
def saved_page(browser, tmp_path):
    """Open a widget's `to_html` page from file://, with the network off."""
    context = browser.new_context(
        viewport={"width": 1280, "height": 1100}, offline=True, reduced_motion="reduce"
    )
    errors = []

    def open_page(widget, **options):
        path = tmp_path / f"{len(context.pages)}.html"
        widget.to_html(path, **options)
        assert path.stat().st_size < 5_000_000
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("requestfailed", lambda request: errors.append(request.url))
        page.goto(path.as_uri())
        return lab.settled(page.locator(".alviz"))

    yield open_page
    context.close()
    assert not errors
