"""LSTM, GRU and RNN. Each operator runs in one direction, and is lowered by unrolling it."""
