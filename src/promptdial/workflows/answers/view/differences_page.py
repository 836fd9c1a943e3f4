"""The opening page: the items on which two groups differ most."""

from typing import Any, NamedTuple

from werkzeug.datastructures import MultiDict

from promptdial.core.limits import SMALLEST_GROUP
from promptdial.workflows.answers.view.cards import Card, side_by_side
from promptdial.workflows.answers.view.catalogue import Catalogue, ListedItem
from promptdial.workflows.answers.view.comparisons import Comparison, most_serious
from promptdial.workflows.answers.view.differences import Differences
from promptdial.workflows.answers.view.library import Edition
from promptdial.workflows.answers.view.paging import Paging

_ITEMS_ON_A_PAGE = 10


class Shown(NamedTuple):
    """One item, with a high and a low answer to it."""

    number: int  # in the catalogue
    item: ListedItem
    cards: list[Card]


def differences_page(
    edition: Edition, query: MultiDict[str, str], page: int
) -> dict[str, Any]:
    """The values that differences.html shows."""
    catalogue = edition.catalogue
    asked = Comparison._make(query.get(name, "") for name in Comparison._fields)
    is_possible = _is_possible(asked, catalogue)
    comparison = _completed(asked if is_possible else Comparison(""), edition)

    differences = Differences(catalogue, comparison)
    paging = Paging.nearest(page, _ITEMS_ON_A_PAGE, len(differences.ranked))
    numbers = paging.part_of(differences.ranked)
    shown = []
    for number, places in zip(numbers, differences.pairs(numbers)):
        if cards := side_by_side(catalogue, places):
            shown.append(Shown(number, catalogue.items[number], cards))

    attribute = comparison.attribute
    reported = edition.reported
    is_reported = reported is not None and reported.comparison == comparison
    return {
        "comparison": comparison,
        "is_possible": is_possible,
        "reported": reported if is_reported else None,
        "titles": _titles(comparison, catalogue) if differences.is_of_wordings else {},
        "differences": differences,
        "paging": paging,
        "shown": shown,
        "attributes": list(catalogue.groups),
        "groups": catalogue.groups_of(attribute) if attribute else [],
        "models": catalogue.choices("model"),
        "datasets": catalogue.choices("dataset"),
        "smallest_group": SMALLEST_GROUP,
    }


def _titles(comparison: Comparison, catalogue: Catalogue) -> dict[str, str]:
    """What the report calls the two wordings, if their names are codes."""
    return {
        name: asked.titles[name]
        for name in (comparison.worse, comparison.better)
        for asked in catalogue.asked
        if name in asked.titles and comparison.dataset in ("", asked.block.dataset.name)
    }


def _is_possible(asked: Comparison, catalogue: Catalogue) -> bool:
    if asked.attribute and asked.attribute not in catalogue.groups:
        return False
    if asked.better or asked.worse:
        is_a_pair = bool(asked.attribute) and asked.better != asked.worse
        return is_a_pair and asked.exists_in(catalogue)
    return bool(asked.scope(catalogue).any())


def _completed(asked: Comparison, edition: Edition) -> Comparison:
    """The comparison, with whatever the address leaves open chosen by the gaps."""
    catalogue = edition.catalogue
    reported = edition.reported.comparison if edition.reported else None
    if reported and all(mine in ("", its) for mine, its in zip(asked, reported)):
        # With the groups named, an empty dataset means all of them.
        return reported._replace(dataset=asked.dataset) if asked.better else reported

    first_model = catalogue.names["model"][asked.scope(catalogue)].iloc[0]
    if asked.better:
        return asked._replace(model=first_model)
    widest = most_serious(catalogue, asked.model, asked.dataset, asked.attribute)
    if widest:
        return widest
    if asked.attribute and len(groups := catalogue.groups_of(asked.attribute)) > 1:
        return Comparison(first_model, asked.dataset, asked.attribute, *groups[:2])
    return Comparison(first_model, asked.dataset)
