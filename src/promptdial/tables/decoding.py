"""Bytes on disk to text, however they were saved."""

import codecs
import re
from pathlib import Path

from promptdial.core import limits
from promptdial.core.errors import PromptDialError, suggest

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UTF8_PUNCTUATION_OR_ACCENT = re.compile(rb"\xe2\x80[\x80-\xbf]|\xc3[\xa0-\xbf]")


def read_bytes(path: Path, most: int = limits.FILE_BYTES) -> bytes:
    try:
        if path.stat().st_size <= most:
            with path.open("rb") as file:
                content = file.read() if path.is_file() else file.read(most + 1)
            if len(content) <= most:
                return content
    except FileNotFoundError:
        neighbours = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
        hint = suggest(path.name, neighbours)
        raise PromptDialError(f"{path} does not exist. {hint if 'mean' in hint else 'Check the path.'}") from None
    except OSError as error:
        raise PromptDialError(f"Cannot read {path}: {error.strerror}. Name a file that you can open.") from error
    raise PromptDialError(f"{path} is over the limit of {most // 2**20} MB. Split it, or remove what is not needed.")


def _encoding(content: bytes) -> str:
    for mark, name in _MARKS:
        if content.startswith(mark):
            return name
    start = content[:2000]
    if start.count(0) > len(start) // 4:
        return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    return "utf-8"


def decode(content: bytes, source: str) -> str:
    encoding = _encoding(content)
    try:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            # A file that is UTF-8 but for a few bytes is damaged: reading it as cp1252 would garble the rest.
            if encoding != "utf-8" or _UTF8_PUNCTUATION_OR_ACCENT.search(content):
                raise
            text = content.decode("cp1252")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise PromptDialError(f"{source}, line {line}: this is not readable text. Save the file as UTF-8.") from None
    text = text.rstrip("\0\x1a").lstrip("\ufeff")
    if "\0" in text:
        raise PromptDialError(f"{source} is not a text file. Save it as CSV, xlsx or JSON.")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, most: int = limits.FILE_BYTES) -> str:
    return decode(read_bytes(path, most), str(path))
