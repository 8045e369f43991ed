"""Observes the world, has the decisions made, and carries them out."""
