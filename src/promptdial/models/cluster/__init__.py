"""The `ray` extra, which spreads a local model's work over a Ray cluster.

This process, the driver, cuts the requests into shards and sends each to a worker,
which holds its own copy of the model. Answers come back to the driver, so only it sees
the store.

Ray is imported inside functions, never at the top: it reads the setting that keeps it
on loopback when it is imported.
"""
