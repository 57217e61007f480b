"""Test collections in the format of the PAN competitions: building, reading and scoring."""
