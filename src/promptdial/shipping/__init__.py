"""The file of a confirmed fix, and the code that applies it in a user's own service.

A service imports this, so nothing here may load pandas or the store.
"""
