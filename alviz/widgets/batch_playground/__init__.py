"""`BatchPlayground`: its Python, JavaScript and CSS."""
