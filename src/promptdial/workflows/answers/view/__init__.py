"""`view`: a local page on which to browse a study's stored answers."""
