"""Raw answers to labels: ages to bands, countries to continents, and the many ways of saying nothing."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from promptdial.core.schema import Strict
from promptdial.tables import fold
from promptdial.tables.table import parse_number
from promptdial.tables.yaml_files import read_settings

AGE_BANDS = (30.0, 40.0, 50.0)
_NO_GROUP = {
    *("", "na", "nan", "null", "-", "–", "—", "?", "unknown", "missing"),
    *("dataexpired", "consentrevoked", "notapplicable"),
    *("prefernottosay", "prefernottoanswer", "rathernotsay", "iprefernottosay", "idrathernotsay", "declinetoanswer"),
    *("prefernottodisclose", "dontknownotapplicable"),
}
_PROLIFIC_DEGREES = {
    "undergraduatedegree": "Graduate",
    "graduatedegree": "Postgraduate",
    "doctoratedegree": "Postgraduate",
    "highschooldiploma": "Highschool",
    "secondaryeducation": "Highschool",
}
# The paper's attributes, and the headers that they go by elsewhere.
ATTRIBUTE_NAMES = {
    "employment_sector": ("employment sector", "sector", "industry"),
    "race": ("race", "ethnicity simplified", "ethnicity"),
    "education": ("education", "highest education level completed"),
    "sex": ("sex",),
    "age": ("age", "old"),
    "language": ("language",),
    "nationality_group": ("nationality group", "nationality"),
}


def is_no_group(value: str) -> bool:
    # A bare NA is as likely to be North America or Namibia, so it stays a label.
    return value != "NA" and fold(value) in _NO_GROUP


def band(value: float, edges: Sequence[float], whole: bool, start: str = "up to ") -> str:
    """Each edge is the top of a band."""
    for place, edge in enumerate(edges):
        if value <= edge:
            lower = f"{edges[place - 1] + 1:g}-" if whole else f"over {edges[place - 1]:g} to "
            return f"{lower if place else start}{edge:g}"
    return f"{edges[-1] + 1:g}+" if whole else f"over {edges[-1]:g}"


def age_band(value: str, edges: Sequence[float] = AGE_BANDS) -> str | None:
    years = parse_number(value)
    if years is None or not 10 <= years <= 120:
        return None
    return "under 18" if years < 18 else band(math.floor(years), edges, whole=True, start="18-")


def degree(value: str) -> str | None:
    return next((label for start, label in _PROLIFIC_DEGREES.items() if fold(value).startswith(start)), None)


class _Continents(Strict):
    continents: dict[str, str]
    names: dict[str, str]


@cache
def _continents() -> dict[str, str]:
    import pycountry

    data = read_settings(Path(__file__).with_name("continents.yaml"), _Continents)
    by_code = {code: name for name, codes in data.continents.items() for code in codes.split()}
    names = dict(data.names)
    for country in pycountry.countries:
        for kind in ("alpha_2", "alpha_3", "name", "official_name", "common_name"):
            names[dict(country).get(kind, country.name)] = country.alpha_2
    found = {fold(name): by_code[code] for name, code in names.items() if code in by_code and name != "NA"}
    return found | {fold(name): name for name in data.continents}


def continent(value: str) -> str | None:
    return _continents().get(fold(value)) or _continents().get(fold(value.partition(",")[0].removeprefix("The ")))
