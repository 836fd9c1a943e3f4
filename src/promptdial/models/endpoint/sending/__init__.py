"""Sending JSON requests to a service over HTTP, with keys, retries, fail-over and a limit on concurrency.

Nothing here knows the format of a request or a reply. A back end describes its `Service`, opens a `Client` for it,
and has `Workers` run its requests through that client.
"""
