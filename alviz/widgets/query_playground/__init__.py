"""The playground for the basic loop of active learning."""
