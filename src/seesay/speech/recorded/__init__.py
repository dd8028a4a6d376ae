"""A voice made from a person's recordings."""
