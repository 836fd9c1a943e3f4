"""A study's SQLite store: the models' answers, and what people gave or decided."""

from promptdial.store.store import Store

__all__ = ["Store"]
