"""`WordRace`: its Python, JavaScript and CSS."""
