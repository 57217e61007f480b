"""The result of a check, and the formats in which it is written."""
