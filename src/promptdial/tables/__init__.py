"""The one reader of users' files, and the writer of tables for spreadsheets."""

from promptdial.tables.reading import TableSource, read_table
from promptdial.tables.sheet_names import file_of
from promptdial.tables.table import Table, fold

__all__ = ["Table", "TableSource", "file_of", "fold", "read_table"]
