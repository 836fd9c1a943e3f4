"""`init` and `demo`: the files that a new user starts from."""
