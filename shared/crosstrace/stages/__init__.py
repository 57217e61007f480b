"""The stages of a check. Each is a plain function on frozen values."""
