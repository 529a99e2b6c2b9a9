"""What replaces an op that the HTP refuses or miscomputes. The table's rows hold these rules."""
