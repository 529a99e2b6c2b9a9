"""The kit with which nodes are understood and operators are lowered."""
