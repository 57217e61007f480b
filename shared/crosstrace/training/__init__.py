"""Fits the classifier on collections whose cases are known."""
