"""Training a network in PyTorch: its data, the loop, our own decoder, and the export."""
