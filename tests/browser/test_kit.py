"""The parts that all widgets share, in a blank page."""

import pytest

from alviz.widgets.kit.assets import module_source


@pytest.fixture
def with_module(browser):
    """Call a JavaScript function with the exports of one of the kit's modules."""
    page = browser.new_page()
    load = "(source) => import(URL.createObjectURL(new Blob([source], {type: 'text/javascript'})))"
    yield lambda name, call: page.evaluate(
        f"(source) => ({load})(source).then({call})", module_source(f"kit/browser/{name}")
    )
    page.close()


def test_an_echo_of_an_older_setting_does_not_undo_a_newer_one(with_module):
    shown, sent = with_module(
        "link",
        """async ({ Link }) => {
            const state = { _rules: {}, pick: 1 };
            const { promise: sent, resolve } = Promise.withResolvers();
            const link = new Link({
                get: (name) => state[name],
                set: (name, value) => { state[name] = value; },
                save_changes: () => resolve(state.pick),
                on() {},
            });
            link.set({ pick: 2 });
            state.pick = 1;
            return [link.get("pick"), await sent];
        }""",
    )
    assert (shown, sent) == (2, 2)


def test_a_layer_shows_each_frame_in_order_and_makes_only_what_is_new(with_module):
    frames = with_module(
        "layer",
        """({ Layer }) => {
            const layer = new Layer(document.createElement("p"));
            return ["abca", "xabca", "caab", "", "a"].map((letters) => {
                let made = "";
                layer.rewind();
                for (const textContent of letters) {
                    layer.put(textContent, () => {
                        made += textContent;
                        return Object.assign(document.createElement("i"), { textContent });
                    });
                }
                layer.commit();
                return [layer.node.textContent, made];
            });
        }""",
    )
    assert frames == [["abca", "abca"], ["xabca", "x"], ["caab", ""], ["", ""], ["a", "a"]]
