"""The one reader of users' files, and the writer of tables for spreadsheets."""

from promptdial.tables.reading import TableSource, read_table
from promptdial.tables.table import Table, fold

__all__ = ["Table", "TableSource", "fold", "read_table"]
