"""What the widgets about labelled words share."""
