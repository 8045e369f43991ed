"""YAML files to frozen values, with the position of every key."""
