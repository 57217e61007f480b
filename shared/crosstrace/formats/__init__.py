"""Readers of file formats. All but plain text run in a process of their own: see `sandbox`."""
