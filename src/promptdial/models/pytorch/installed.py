"""Checking the installed libraries, before any of them is imported."""

from importlib import metadata

from promptdial.core.errors import PromptDialError
from promptdial.core.versions import major_and_minor

# As in pyproject.toml. Given an older torch, transformers acts as if there were none.
OLDEST_VERSIONS = {"torch": (2, 6), "transformers": (5, 0)}


def require_recent_libraries() -> None:
    """Refuses a library that was installed, or downgraded, apart from the extra."""
    for library, oldest in OLDEST_VERSIONS.items():
        try:
            installed = metadata.version(library)
        except metadata.PackageNotFoundError:
            continue  # it is run from a source folder, which states no version
        if major_and_minor(installed) < oldest:
            floor = ".".join(map(str, oldest))
            raise PromptDialError(
                f"This model needs {library} {floor} or later, and {installed} is "
                f'installed. Run: pip install --upgrade "{library}>={floor}"'
            )
