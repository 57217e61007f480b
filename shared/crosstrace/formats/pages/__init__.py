"""From the lines on pages, printed or scanned, to text as a person reads it."""
