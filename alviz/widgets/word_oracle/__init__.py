"""`WordOracle`: its Python, JavaScript and CSS."""
