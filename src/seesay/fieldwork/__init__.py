"""Working with speakers: recording, consent, cutting sessions, books and packed models."""
