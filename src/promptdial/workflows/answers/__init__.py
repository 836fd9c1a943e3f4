"""`answers`: every stored request and reply, with its reading and its score."""
