"""`RoundingView`: its Python, JavaScript and CSS."""
