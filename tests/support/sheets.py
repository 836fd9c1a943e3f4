"""Small tables, saved as CSV text or as a workbook."""

import csv
import io

import openpyxl

HEADER = ["person", "prompt", "answer"]
ROWS = [
    ["007", 'Café, "please";\nthen [TEXT]', "NA"],
    ["008", "it’s 1,5 \\n {x}", "no"],
    ["009", "plain", "1"],
]


def delimited(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def save_book(path, sheets, merges=(), hidden=()):
    """Saves `sheets`, which gives each one's rows. The merges are on the first."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    for cells in merges:
        book.worksheets[0].merge_cells(cells)
    book.save(path)
    return path


def save_csv(path, rows):
    path.write_text(delimited(rows), encoding="utf-8", newline="")
    return path
