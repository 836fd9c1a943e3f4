"""Writing results without harming users' files."""
