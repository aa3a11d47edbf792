"""What every widget is built from, in Python, JavaScript and CSS."""
