"""Building a model's voice from a speaker's recordings. `speech/recorded/` plays it."""
