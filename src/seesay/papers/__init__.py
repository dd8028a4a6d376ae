"""The two papers' systems, each with its network, its search and its recipe."""
