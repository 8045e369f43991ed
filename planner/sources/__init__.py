"""Where raw files and manifests come from."""
