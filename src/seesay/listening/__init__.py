"""From recordings to timed phones, sound units and a voice."""
