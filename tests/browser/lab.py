"""A throwaway JupyterLab, and a notebook in it driven through Playwright.

The browser tests, the benchmarks and the screenshot script all use this.
"""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
import uuid
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)

QUIET = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
]
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
}
METADATA = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
KERNEL_IS_IDLE = (
    "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
)
NO_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def find_browser():
    """The path of a Chromium, or None. The headless shell comes first, since it is the lightest."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome")
    return os.environ.get("ALVIZ_BROWSER") or next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def chromium(path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


def throwaway_environment(home, token):
    """Variables under which Jupyter reads and writes nothing of the user's."""
    for name, settings in SETTINGS.items():
        path = home / "settings" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    folders = {
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "IPYTHONDIR": "ipython",
        "ALVIZ_CACHE": "cache",
    }
    for folder in folders.values():
        (home / folder).mkdir(exist_ok=True)
    offline = {
        "expose_app_in_browser": True,
        "extension_manager": "readonly",
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    }
    config = {"LabApp": offline, "JupyterNotebookApp": {"expose_app_in_browser": True}}
    (home / "config" / "jupyter_config.json").write_text(json.dumps(config))
    # The tests of the assignments install nbgrader, whose pages a user of alviz does not have.
    (home / "config" / "labconfig").mkdir(exist_ok=True)
    (home / "config" / "labconfig" / "page_config.json").write_text(
        json.dumps({"disabledExtensions": {"@jupyter/nbgrader": True}})
    )
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    paths = {name: str(home / folder) for name, folder in folders.items()}
    return os.environ | threads | paths | {"JUPYTER_TOKEN": token}


class Server:
    def __init__(self, root, port, token):
        self.root, self.token = root, token
        self.address = f"http://127.0.0.1:{port}"

    def url(self, path):
        return f"{self.address}/{path}{'&' if '?' in path else '?'}token={self.token}"

    def request(self, path, method="GET"):
        with NO_PROXY.open(urllib.request.Request(self.url(path), method=method), timeout=60) as r:
            return r.read()

    def stop_kernels(self, name):
        for session in json.loads(self.request("api/sessions")):
            if session["name"] == name:
                self.request(f"api/sessions/{session['id']}", "DELETE")


@contextmanager
def serve(folder, command=None, ready="api/status"):
    """Run `alviz lab`, or another command that takes --port, with its files under folder."""
    folder = Path(folder)
    server = Server(folder / "notebooks", free_port(), secrets.token_hex(16))
    command = command or [sys.executable, "-m", "alviz", "lab", str(server.root)]
    port = server.address.rpartition(":")[2]
    environment = throwaway_environment(folder, server.token)
    with (folder / "server.log").open("w") as log:
        process = subprocess.Popen(
            [*command, f"--port={port}", "--no-browser"],
            cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
        )  # fmt: skip
    try:
        deadline = time.monotonic() + 120
        while True:
            try:
                server.request(ready)
                break
            except OSError:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError((folder / "server.log").read_text()) from None
                time.sleep(0.2)
        yield server
    finally:
        process.terminate()
        process.wait(60)


def settled(widget):
    """Wait until a widget has drawn and has no work left, and return it."""
    expect(widget).to_have_attribute("data-drawn", "true")
    expect(widget).to_have_attribute("data-busy", "false", timeout=180_000)
    return widget


def wait_for_frames(page):
    """Wait out a redraw, and the further ones that a change of size sets off."""
    page.evaluate(
        "async () => { for (const _ of Array(5)) await new Promise(requestAnimationFrame) }"
    )


def layout_faults(widget):
    """What is cut off or lies on top of something else, once the widget has been drawn."""
    wait_for_frames(widget.page)
    return widget.evaluate(Path(__file__).with_name("layout_faults.js").read_text())


def part(widget, role, chart=None):
    """The marks or texts with a data-role, in one chart or in the whole widget."""
    return widget.locator(f"{f'[data-chart={chart}] ' if chart else ''}[data-role={role}]")


def open_settings(widget):
    """Show the controls that wait behind Settings, and return the widget."""
    if widget.locator(".alviz-drawer").is_hidden():
        widget.get_by_role("button", name="Settings", exact=True).click()
    return widget


def enlarge(widget, panel):
    """Put a panel on the stage, by way of Settings."""
    open_settings(widget).locator(f"[data-shows={panel}]").click()
    expect(widget.locator(f"[data-panel={panel}]")).to_have_attribute("data-place", "stage")
    widget.get_by_role("button", name="Settings", exact=True).click()


def point_at(mark):
    """Move the pointer to a mark, which itself takes no events."""
    mark.page.evaluate("() => new Promise(requestAnimationFrame)")
    box = mark.evaluate("(mark) => mark.getBoundingClientRect().toJSON()")
    mark.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def number(value, decimals=2):
    """A number as the widgets write it."""
    return f"{value:.{decimals}f}".replace("-", "−")


class Notebook:
    """One notebook with a running kernel. `show` replaces what it holds."""

    def __init__(self, browser, server, name=None, size=(1280, 1300)):
        if name is None:
            name = f"{uuid.uuid4().hex}.ipynb"
            cells = [nbformat.v4.new_code_cell()]
            notebook = nbformat.v4.new_notebook(cells=cells, metadata=METADATA)
            nbformat.write(notebook, server.root / name)
        self.server, self.name, self.errors = server, name, []
        self.page = browser.new_page(
            viewport={"width": size[0], "height": size[1]}, reduced_motion="reduce"
        )
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", self._note_error)
        self.page.goto(server.url(f"lab/workspaces/{uuid.uuid4().hex}/tree/{name}"))
        self.wait_for_kernel()
        self.page.evaluate("jupyterapp.shell.collapseLeft()")

    def _note_error(self, error):
        if "blob:" in (error.stack or ""):  # ours; JupyterLab's own code is not under test
            self.errors.append(error.stack)

    def wait_for_kernel(self):
        self.page.wait_for_function(KERNEL_IS_IDLE)

    def command(self, name, **arguments):
        script = "([name, args]) => jupyterapp.commands.execute(name, args).then(() => null)"
        self.page.evaluate(script, [name, arguments])

    def run(self, code):
        """Run code beside the cells, and return what it prints."""
        result = self.page.evaluate(
            """async (code) => {
                // A widget gathers quick changes for 1000 ms. This timer ends after its timer,
                // so the changes reach the kernel before the code does.
                await new Promise(requestAnimationFrame);
                await new Promise((done) => setTimeout(done, 1000));
                const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
                const future = kernel.requestExecute({ code });
                let text = "";
                future.onIOPub = ({ content }) => { text += content.text ?? ""; };
                const { content } = await future.done;
                return { text, error: content.traceback?.join("\\n") };
            }""",
            code,
        )
        assert not result["error"], result["error"]
        return result["text"].strip()

    def start(self, code):
        """Put code in the first cell and run it."""
        source = f"import alviz\n{code}"
        self.page.evaluate(
            """(source) => {
                const { content } = jupyterapp.shell.currentWidget;
                content.activeCellIndex = 0;
                content.activeCell.model.outputs.clear();
                content.activeCell.model.sharedModel.setSource(source);
            }""",
            source,
        )
        self.page.mouse.move(0, 0)
        self.command("notebook:run-cell")
        failure = self.page.locator(".jp-OutputArea [data-mime-type*='stderr']")
        assert not failure.count(), failure.first.inner_text()
        return self.page.locator(".alviz").first

    def show(self, code):
        """Run code that ends in a widget, and return that widget once it has settled."""
        return settled(self.start(code))

    def theme(self, name):
        """Switch to "Light" or "Dark"."""
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        expect(self.page.locator("body")).to_have_attribute(
            "data-jp-theme-name", f"JupyterLab {name}"
        )
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def close(self):
        self.page.close()
        self.server.stop_kernels(self.name)


@contextmanager
def empty_notebook(path, **options):
    """One notebook in a JupyterLab of its own, in the browser at path."""
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(folder) as server,
        chromium(path) as browser,
    ):
        notebook = Notebook(browser, server, **options)
        yield notebook
        notebook.close()
