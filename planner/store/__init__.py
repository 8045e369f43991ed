"""The registry and the Icechunk repositories on disk."""
