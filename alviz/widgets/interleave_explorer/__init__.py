"""`InterleaveExplorer`: its Python, JavaScript and CSS."""
