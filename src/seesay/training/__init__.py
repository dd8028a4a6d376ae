"""From corpora to a model folder. `pipeline.py` has the steps, and `recipes/` what differs between models."""
