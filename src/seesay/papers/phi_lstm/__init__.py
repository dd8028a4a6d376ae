"""phi-LSTM (Tan and Chan 2016), and the analyses of its paper."""
