"""QueryPlayground in JupyterLab and as a saved page, and its JavaScript against Python."""

import base64
import itertools
import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from alviz import QueryPlayground
from alviz.widgets.kit import assets
from alviz.widgets.kit.page import fragment, write_page
from alviz.widgets.kit.scene import encode
from alviz.widgets.query_playground.loop import ON_THE_PAGE
from tests.browser.lab import open_settings, part, point_at, settled

WORK_OUT = """async ([source, scene, cases]) => {
    const types = {
        uint8: Uint8Array, int32: Int32Array, float32: Float32Array, float64: Float64Array,
    };
    const decode = (_, value) => value?.dtype
        ? new types[value.dtype](Uint8Array.from(atob(value.bytes), (c) => c.charCodeAt(0)).buffer)
        : value;
    const module = await import(URL.createObjectURL(new Blob([source], {type: "text/javascript"})));
    const app = { scene: JSON.parse(JSON.stringify(scene), decode) };
    const picture = module.pictureSource(app);
    return cases.map((settings) => {
        app.get = (name) => settings[name];
        const { task, ...rest } = picture();
        return JSON.stringify(rest, (_, value) => (ArrayBuffer.isView(value) ? [...value] : value));
    });
}"""


def assert_same(ours, pythons):
    np.testing.assert_allclose(np.array(ours, float), pythons, atol=1e-7, rtol=1e-7)


@pytest.mark.parametrize(
    ("data", "noise"),
    [
        ("wave", 0), ("outliers", 0.2), ("three-classes", 0), ("threshold", 0), ("threshold", 0.3),
        ("reviews", 0), ("rare-digit", 0),
    ],
)  # fmt: skip
def test_the_page_works_out_what_python_does(browser, data, noise):
    widget = QueryPlayground(data, noise=noise, n_points=65, random_state=3)
    task = widget._now.loop.task
    picks = np.random.default_rng(0).permutation(np.delete(task.rows, task.start))[:19].tolist()
    cases = [
        widget.settings | {"strategy": name, "rival": name, "batch_size": size, "picks": picks[:n]}
        for name, (size, n) in itertools.product(ON_THE_PAGE, [(1, 2), (4, 19)])
    ]
    scene = encode(widget._shown, lambda content: base64.b64encode(content).decode())
    page = browser.new_page()
    found = page.evaluate(
        WORK_OUT, [assets.module_source("query_playground/picture"), scene, cases]
    )
    page.close()
    for settings, picture in zip(cases, map(json.loads, found), strict=True):
        widget._change({k: settings[k] for k in ("strategy", "rival", "batch_size", "picks")})
        now, (advice,) = widget._now, picture["advice"]
        assert advice["picks"] == now.advice[0].picks, settings
        assert_same(advice["points"], now.advice[0].points)
        if now.advice[0].is_exact:
            assert_same(advice["grid"], now.advice[0].grid)
        assert_same(advice["members"], now.advice[0].members)
        assert_same(picture["beliefs"]["grid"], now.beliefs["grid"])
        assert_same(picture["beliefs"]["points"][1][: len(task.rows)], now.beliefs["points"][1])
        assert_same(picture["own"]["scores"], now.own_curve.scores)
        if settings["batch_size"] > 1:
            list(now.finish_curves())
            assert picture["played"][0]["picks"] == now.played_curves[0].picks, settings
            assert_same(picture["played"][0]["scores"], now.played_curves[0].scores)
    for edge in ("low", "scores", "high"):
        assert_same(picture["band"][edge], getattr(now.loop.band, edge))
    widget.close()


def test_clicks_and_keys_buy_labels_in_jupyterlab(notebook):
    widget, page = notebook.show("w = alviz.QueryPlayground(); w"), notebook.page
    wanted = notebook.run("print(w.next_picks[0])")
    point_at(part(widget, "picked", "model"))
    expect(part(widget, "tip").first).to_have_text(f"Row {wanted} has no label yet")
    utility = float(notebook.run(f"print(w.to_frame().utility[{wanted}])"))
    expect(part(widget, "tip").nth(2)).to_contain_text(f"utility {utility:.2g}, rank 1 of 198")
    page.mouse.down(), page.mouse.up(), page.mouse.down(), page.mouse.up()  # one label, not two
    sentence = part(widget, "sentence")
    expect(sentence).to_contain_text("With 1 label bought")
    for key in ("PageDown", "ArrowRight", "U", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(sentence).to_contain_text("With 3 labels bought")
    count, first, accuracy = notebook.run("print(len(w.picks), w.picks[0], w.accuracy)").split()
    assert (count, first) == ("3", wanted)
    expect(sentence).to_contain_text(f"gets {np.floor(100 * float(accuracy) + 0.5):.0f}% of")

    widget.get_by_label("batch size").press("ArrowRight")
    expect(part(widget, "caption")).to_contain_text(["Uncertainty: its 2", "Matrix: its 2"])
    page.keyboard.press("PageDown")
    expect(sentence).to_contain_text("With 5 labels bought")
    page.keyboard.press("PageUp")
    expect(sentence).to_contain_text("With 3 labels bought")
    widget.get_by_label("data", exact=True).select_option(label="iris")
    expect(part(widget, "facts")).to_contain_text("all 4 features, not the map")
    assert notebook.run("print(w.picks)") == "[]"


OWN_FUNCTION = """
from sklearn.linear_model import LogisticRegression

def highest(X, y, candidates):
    if len(candidates) == 18 and len(y) == 21 and is_broken:
        raise KeyError("oops")
    return X[candidates, 1]

is_broken = False
w = alviz.QueryPlayground(strategy=highest, learner=LogisticRegression(), n_points=21)
w
"""


def test_python_computes_for_a_students_function_and_shows_its_error(notebook):
    widget = notebook.show(OWN_FUNCTION)
    expect(part(widget, "curve")).to_have_count(2)
    widget.press("PageDown")
    expect(part(widget, "sentence")).to_contain_text("With 1 label bought")
    top = "w.to_frame().query('bought.fillna(1) > 0').y.idxmax()"
    assert notebook.run(f"print(w.picks == [{top}])") == "True"
    widget.press("Home")
    expect(part(widget, "sentence")).to_contain_text("Click one")
    notebook.run("is_broken = True")
    widget.press("PageDown")
    expect(widget.get_by_role("alert")).to_contain_text("your function highest, at line 7")
    assert notebook.run("print(w.picks)") == "[]"


def test_a_phone_plays_two_saved_playgrounds_and_shares_them_by_address(browser, tmp_path):
    sources = [QueryPlayground(), QueryPlayground("threshold")]
    write_page(tmp_path / "two.html", "two", "".join(fragment(source) for source in sources))
    for source in sources:
        source.close()
    screen = {"width": 390, "height": 844}
    context = browser.new_context(viewport=screen, has_touch=True, offline=True)
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error.stack))
    plain = (tmp_path / "two.html").as_uri()
    page.goto(plain)
    first, second = (settled(page.locator(".alviz").nth(i)) for i in range(2))
    first.get_by_label("data").select_option(label="Six clusters")
    first.get_by_label("strategy").select_option(label="BALD")
    expect(part(first, "formula")).to_contain_text("BALD asks")
    first.get_by_role("button", name="Step").tap()
    part(second, "picked", "model").evaluate("ring => ring.scrollIntoView({block: 'center'})")
    ring = part(second, "picked", "model").bounding_box()
    page.touchscreen.tap(ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2)
    expect(part(second, "sentence")).to_contain_text("can still be in 32 gaps")
    assert page.url.endswith("q2=1&q2.picks=32")
    page.touchscreen.tap(ring["x"] + ring["width"] / 2 - 4, ring["y"] + ring["height"] / 2)
    expect(part(second, "sentence")).to_contain_text("between 33 and 64")  # the nearest in doubt
    second.get_by_role("button", name="Undo").tap()
    expect(part(second, "sentence")).to_contain_text("can still be in 32 gaps")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    said = part(page, "sentence").all_text_contents()
    assert "With 1 label bought" in said[0]
    page.reload()
    expect(part(page, "sentence")).to_have_text(said)
    open_settings(second)
    expect(second.get_by_label("wrong labels")).to_be_enabled()
    for damage in ("q1=1&q1.picks=3-999", "q1=1&q1.data=<b>", "q1=2&q1.picks=3", "q1=1&q1.noise=x"):
        page.goto(f"{plain}?{damage}&q2=1&q2.picks=32")
        expect(part(first, "note")).to_contain_text("address is damaged")
        expect(part(page, "sentence")).to_contain_text(["Click one", "32 gaps"])
    context.close()
    assert not errors


def test_the_cover_hides_the_strategy_but_labels_can_be_bought(saved_page):
    source = QueryPlayground(strategy="committee", picks=list(range(8)), reveal=False)
    widget = saved_page(source)
    source.close()
    assert (part(widget, "picked").count(), part(widget, "curve").count()) == (0, 1)
    for key in ("ArrowUp", "Enter", "PageDown"):
        widget.press(key)
    expect(part(widget, "member")).to_have_count(10)
    expect(part(widget, "sentence")).to_contain_text("With 9 labels bought")


def test_an_address_keeps_the_reveal_and_the_page_switches_to_real_data(saved_page):
    source = QueryPlayground(reveal=False, marks={"A": 12, "B": [3, 7]})
    widget = saved_page(source)
    source.close()
    expect(part(widget, "badge", "model")).to_have_text(["A", "B", "B"])
    widget.get_by_role("button", name="Reveal").click()
    expect(widget.page).to_have_url(re.compile("reveal=true"))
    widget.page.reload()
    expect(part(widget, "picked", "model")).to_have_count(1)

    widget.get_by_label("data", exact=True).select_option(label="Handwritten digits")
    expect(part(widget, "asked")).to_have_count(30)
    expect(part(widget, "badge", "model")).to_have_count(0)
    point_at(part(widget, "picked", "model"))
    expect(part(widget, "thumbnail")).to_have_count(1)
    widget.get_by_label("data", exact=True).select_option(label="Short film reviews")
    reviews = QueryPlayground("reviews")
    text = reviews.to_frame()["text"][reviews.next_picks[0]]
    reviews.close()
    expect(part(widget, "formula")).to_contain_text(text[:40])
    expect(part(widget, "asked").first).to_contain_text(text[:15])
    widget.press("PageDown")
    expect(part(widget, "sentence")).to_contain_text(text[:40])


@pytest.mark.paper_data
def test_a_saved_page_switches_the_same_texts_to_embeddings(saved_page):
    source = QueryPlayground("banking", controls=["features", "free_labels"], n_points=65)
    widget = saved_page(source)
    widget.press("PageDown")
    widget.get_by_label("texts as").select_option(label="embeddings")
    widget.get_by_label("free labels").select_option(label="class names")
    source.picks, source.features, source.free_labels = source.next_picks, "embeddings", "names"
    said = f"1 label bought, the model gets {np.floor(100 * source.accuracy + 0.5):.0f}% of"
    source.close()
    expect(part(widget, "sentence")).to_contain_text(said)
    expect(widget.page).to_have_url(re.compile("features=embeddings"))
    widget.page.reload()
    expect(part(widget, "sentence")).to_contain_text(said)


def test_own_texts_are_fetched_and_every_quick_step_counts(notebook):
    texts = "[f'ticket {i} is {i % 2}x {i % 7}y {i % 5}z' for i in range(60)]"
    data = f"alviz.Corpus({texts}, [0, 1] * 30)"
    widget = notebook.show(f"w = alviz.QueryPlayground({data}, n_points=20); w")
    expect(part(widget, "formula")).to_contain_text("would ask about “ticket")
    widget.focus()
    for _ in range(10):
        notebook.page.keyboard.press("ArrowRight")
    expect(part(widget, "sentence")).to_contain_text("With 10 labels bought")
