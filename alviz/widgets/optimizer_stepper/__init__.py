"""`OptimizerStepper`: its Python, JavaScript and CSS."""
