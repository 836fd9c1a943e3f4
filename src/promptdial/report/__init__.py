"""Everything that is written for a reader: pages, tables and CI output."""
