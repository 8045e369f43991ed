"""The bytes of a raw file in, time stamps and arrays out."""
