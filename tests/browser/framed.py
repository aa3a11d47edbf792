"""A saved widget in a frame of a lecturer's own reveal.js deck."""

from alviz.course._deck import reveal_file


def write_deck_around(widget, folder):
    """Write a deck with the slides "Before", the widget and "After", and return its path."""
    for name in ("reveal.js", "reveal.css"):
        (folder / name).write_text(reveal_file(f"dist/{name}"), encoding="utf-8")
    widget.to_html(folder / "page.html")
    widget.close()
    (folder / "deck.html").write_text(
        '<!doctype html><link rel="stylesheet" href="reveal.css"><div class="reveal">'
        '<div class="slides"><section>Before</section>'
        '<section><iframe src="page.html" width=960 height=600 data-autoplay></iframe></section>'
        '<section>After</section></div></div><script src="reveal.js"></script>'
        '<script>Reveal.initialize({ transition: "none" })</script>'
    )
    return folder / "deck.html"
