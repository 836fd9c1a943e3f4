"""Things that answer requests: local weights or a server."""
