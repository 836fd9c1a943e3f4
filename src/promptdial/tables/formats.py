"""Files that hold data in a form that is not read, and what to tell their owners."""

import re
from collections.abc import Sequence

from promptdial.core.errors import PromptDialError

_UNPACK = "Unpack it, and name the table inside."
_EXPORT = "Export the table as CSV, xlsx or Parquet."
_SAVE_AGAIN = "Save it as xlsx or CSV."

# How the file starts, what it is, and the remedy.
_BY_START = (
    (rb"\xd0\xcf\x11\xe0", "an old or password-protected Excel file", _SAVE_AGAIN),
    (rb"\x1f\x8b", "compressed with gzip (as R's .rds files are too)", _UNPACK),
    (rb"BZh\d1AY&SY", "compressed with bzip2", _UNPACK),
    (rb"\xfd7zXZ\0", "compressed with xz", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "compressed with zstd", _UNPACK),
    (rb"7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[\0 ]{1,2}[\0 0]", "an archive", _UNPACK),
    (rb"ARROW1\0|FEA1\0|\xff\xff\xff\xff", "a Feather or Arrow file", _EXPORT),
    (rb"\x80[\x02-\x05]", "a Python pickle, which could run code", _EXPORT),
    (rb"\x93NUMPY", "a NumPy array", _EXPORT),
    (rb"\x89HDF", "an HDF5 file", _EXPORT),
    (rb"\$FL[23]@\(#\)", "an SPSS file", _EXPORT),
    (rb"<stata_dta>|[\x6e-\x73][\x01\x02]\x01\0", "a Stata file", _EXPORT),
    (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}", "a SAS file", _EXPORT),
    (rb"RD[AX][23]\n|X\n\0\0\0", "an R data file", _EXPORT),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb"%PDF-", "a PDF document", _EXPORT),
    (
        rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype html|html)[\s>]",
        "a web page or XML",
        "If it came from a link, download the table itself, as CSV or xlsx.",
    ),
    (
        rb"version https://git-lfs",
        "a Git LFS pointer, and not the data",
        "Run: git lfs pull.",
    ),
)

# A file inside the zip archive, what that makes it, and the remedy.
_BY_MEMBER = (
    ("content.xml", "an OpenDocument file", _SAVE_AGAIN),
    ("Index/Document.iwa", "an Apple Numbers file", "Export it to Excel or CSV."),
    ("xl/workbook.bin", "a binary Excel workbook (xlsb)", _SAVE_AGAIN),
    ("word/document.xml", "a Word document", "Paste its table into a spreadsheet."),
)


def check_is_readable(content: bytes, source: str) -> None:
    """Refuses a file whose first bytes show it to be of a kind that is not read."""
    for start, kind, remedy in _BY_START:
        if re.match(start, content):
            raise PromptDialError(f"{source} is {kind}. {remedy}")


def check_is_workbook(members: Sequence[str], source: str) -> None:
    """Refuses a zip archive that is no xlsx workbook."""
    for member, kind, remedy in _BY_MEMBER:
        if member in members:
            raise PromptDialError(f"{source} is {kind}. {remedy}")
    if "[Content_Types].xml" not in members:
        raise PromptDialError(f"{source} is a zip archive. {_UNPACK}")
