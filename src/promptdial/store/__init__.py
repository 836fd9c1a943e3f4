"""A study's SQLite store, which keeps the models' answers and whatever people gave or decided."""

from promptdial.store.store import Store

__all__ = ["Store"]
