"""The lecture's live server: a deck on the projector, and phones that answer its questions."""
