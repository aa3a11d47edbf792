"""`BatchLabeler`: its Python, JavaScript and CSS."""
