"""Named rules: values in, findings out."""
