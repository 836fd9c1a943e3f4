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
