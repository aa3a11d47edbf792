"""`DiffusionGraph`: its Python, JavaScript and CSS."""
