"""Signals that a prompt needs a human look."""
