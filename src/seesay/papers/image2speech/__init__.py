"""Image2Speech (van der Hout et al. 2020)."""
