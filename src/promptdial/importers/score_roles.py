"""What the names of a table's columns and sheets say of the scores under them."""

from collections.abc import Collection, Mapping

import pandas as pd

from promptdial.core.errors import listed
from promptdial.importers.coded_names import coded
from promptdial.importers.score_columns import MOST_COLUMNS_LISTED
from promptdial.tables import Table, fold

_ROLES = ("model", "task", "metric")  # from the widest to the narrowest


def _listed(names: Collection[str]) -> str:
    return listed(dict.fromkeys(names), MOST_COLUMNS_LISTED)


def _roles_of_levels(table: Table, free_roles: list[str]) -> tuple[str, str]:
    """The upper row is the wider, unless pandas has saved the rows' own names."""
    upper, lower = free_roles[:2]
    upper_name, lower_name = map(fold, table.level_names)
    if upper_name.startswith(lower) or lower_name.startswith(upper):
        return lower, upper
    return upper, lower


def roles_of_headers(
    table: Table,
    score_columns: list[str],
    keys: Collection[str],
    columns_are_models: bool,
    notes: list[str],
) -> dict[str, list[str]]:
    """Each score column's task, model or metric; under a header of two rows, two."""
    free_roles = [role for role in _ROLES if role not in keys]
    levels = [table.header_levels.get(name, (name, name)) for name in score_columns]
    upper_names = [upper for upper, _ in levels]
    lower_names = [lower for _, lower in levels]
    # Headings over columns that all have names of their own may be mere decoration.
    if len(free_roles) > 1 and len(set(lower_names)) < len(lower_names):
        upper, lower = _roles_of_levels(table, free_roles)
        notes.append(
            f"Read the header's upper row as {upper}s ({_listed(upper_names)}), "
            f"and its lower row as {lower}s ({_listed(lower_names)})."
        )
        return {upper: upper_names, lower: lower_names}

    if columns_are_models:
        role = "model"
    elif "task" in keys:
        role = "metric"
    else:
        role = "task"
    notes.append(f"Read each of these columns as a {role}: {_listed(score_columns)}.")
    return {role: score_columns}


def _sheets_repeat(keys: pd.DataFrame, sheets: pd.Categorical) -> bool:
    """Whether the sheets mostly score the same things, and not a share of them each."""
    distinct = keys.assign(sheet=sheets).drop_duplicates()
    is_in_several = distinct.duplicated(list(keys.columns), keep=False)
    shares = is_in_several.groupby(distinct["sheet"], observed=True).mean()
    return bool(shares.max() > 0.5)


def role_of_sheets(
    table: Table,
    keys: Mapping[str, object],
    other_roles: Collection[str],
    notes: list[str],
) -> dict[str, pd.Categorical]:
    """Each row's model, or else its task, if only its sheet tells it from others."""
    taken = {*keys, *other_roles}
    role = next((role for role in ("model", "task") if role not in taken), None)
    if not table.row_sheets or role is None:
        return {}
    sheets = coded(table.row_sheets)
    about = pd.DataFrame(keys).drop(columns="place")
    if not _sheets_repeat(about, sheets):
        return {}
    notes.append(f"Read each sheet as a {role}: {_listed(table.row_sheets)}.")
    return {role: sheets}
