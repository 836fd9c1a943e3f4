"""A study's SQLite store: answers, and what people gave or decided."""

from promptdial.store.database import Database
from promptdial.store.store import Store

__all__ = ["Database", "Store"]
