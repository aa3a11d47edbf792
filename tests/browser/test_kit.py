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


def test_quick_changes_are_gathered_and_no_late_answer_undoes_them(with_module):
    shown, sent, in_the_end = with_module(
        "link",
        """async ({ Link }) => {
            const state = { _rules: { size: { computes: true } }, size: 0 };
            const [messages, listeners, shown] = [[], {}, []];
            const link = new Link({
                get: (name) => state[name],
                send: (message) => messages.push(message),
                on: (event, listener) => { listeners[event] = listener; },
            });
            const answer = async ({ reply }, size) => {
                state.size = size;
                listeners["msg:custom"]({ reply });
                await new Promise(requestAnimationFrame);
                shown.push(link.get("size"));
            };
            for (let i = 0; i < 10; i++) link.set({ size: link.get("size") + 1 });
            await answer(messages[0], 1);
            await answer(messages[1], 10);
            state.size = 3;
            return [shown, messages.map(({ values }) => values.size), link.get("size")];
        }""",
    )
    assert (shown, sent, in_the_end) == ([10, 10], [1, 10], 3)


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
