"""Full-text indexes of the sources, behind one protocol."""
