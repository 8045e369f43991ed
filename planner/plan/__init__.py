"""Desired and observed state in, steps out. No I/O."""
