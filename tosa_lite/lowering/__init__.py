"""What converters and lowerings are written with: builders, budgets and shared arithmetic."""
