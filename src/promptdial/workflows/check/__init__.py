"""`check`: the gate for continuous integration."""
