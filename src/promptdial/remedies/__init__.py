"""The changes to an assistant that `fix` can try."""
