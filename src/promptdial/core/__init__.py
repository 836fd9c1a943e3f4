"""Records, errors and limits that every layer shares."""
