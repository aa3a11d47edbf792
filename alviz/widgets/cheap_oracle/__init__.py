"""`CheapOracle`: a budget shared between a person and a language model."""
