"""The record of a library. It is the truth: the index can be rebuilt from it."""
