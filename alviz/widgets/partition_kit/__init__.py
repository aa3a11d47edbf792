"""What the widgets on matrix partition share."""
