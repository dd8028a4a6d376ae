"""The analyses of the phi-LSTM paper, for `seesay analyse`."""
