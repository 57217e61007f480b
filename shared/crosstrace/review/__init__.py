"""Stored reports, and what reviewers and administrators do with them."""
