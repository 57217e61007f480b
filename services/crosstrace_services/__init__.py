"""The programs that put the `crosstrace` package to work."""
