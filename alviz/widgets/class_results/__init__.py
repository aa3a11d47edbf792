"""`ClassResults`: its Python, JavaScript and CSS."""
