"""Sending JSON requests over HTTP, with keys, retries, fail-over and throttling.

Nothing here knows the format of a request or a reply. A back end describes its
`Service`, opens a `Client` for it, and has `Workers` run its requests through that
client.
"""
