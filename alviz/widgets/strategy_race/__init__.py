"""`StrategyRace`: its Python, JavaScript and CSS."""
