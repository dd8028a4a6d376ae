"""Model folders, and the kinds of model that answer from them."""
