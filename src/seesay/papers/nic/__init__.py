"""NIC (Vinyals et al. 2015), phi-LSTM's baseline."""
