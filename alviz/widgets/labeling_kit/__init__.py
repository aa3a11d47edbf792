"""What the widgets that take labels from a person share."""
