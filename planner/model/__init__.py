"""Frozen values that the other packages share. Nothing here does I/O or imports an array library."""
