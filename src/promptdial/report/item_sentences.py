"""Which items hold a gap, in plain words."""

from typing import assert_never

from promptdial.analysis.facing import Facing
from promptdial.analysis.gap_items import ClassGap, GapItems, NoPattern
from promptdial.core.errors import counted
from promptdial.report.gap_sentences import quoted
from promptdial.report.names import plain_name
from promptdial.report.text_tables import number
from promptdial.report.tilt_sentences import share_in_words
from promptdial.stats.concentration import Concentration, Pattern

METHOD = (
    "Some items always look worst by luck. So they were chosen on half of the people, "
    "and their share of the gap was measured on the other half."
)

_WHY_NO_PATTERN = {
    NoPattern.WITHIN_NOISE: (
        "The gap is not established, so no items are said to hold it."
    ),
    NoPattern.TOO_FEW_ITEMS: (
        "There are too few items to say whether some hold the gap."
    ),
    NoPattern.TOO_FEW_CLUSTERS: (
        "The people come from too few clusters to say whether some items hold the gap."
    ),
    NoPattern.NOT_IN_ITEMS: (
        "The scores on single items show under half of this gap, so no items are said "
        "to hold it. A score such as F1 or BLEU is not an average of its items, and "
        "an item counts only if enough people in both groups had it."
    ),
}


def pattern_sentence(items: GapItems) -> str:
    """Whether a few items hold the gap."""
    found = items.pattern
    if isinstance(found, NoPattern):
        return _WHY_NO_PATTERN[found]

    held = _held(found, items.count)
    match found.pattern:
        case Pattern.FEW if items.on_these_items_only:
            return (
                "The gap is clear on a few items, and may not carry over to others: "
                f"{held}."
            )
        case Pattern.FEW:
            return f"A few items hold the gap: {held}."
        case Pattern.SPREAD:
            return f"The gap is spread over the items, and no few explain it: {held}."
        case Pattern.UNEVEN:
            return f"The gap is wider on some items than on others: {held}."
        case Pattern.UNCLEAR:
            return (
                "No items stand out beyond chance, but the people are too few "
                "to rule out that a few items hold the gap."
            )
        case _:
            assert_never(found.pattern)


def _held(found: Concentration, count: int) -> str:
    widest = f"the worst {found.items:,} of the {count:,} hold"
    if found.items == 1:
        widest = f"the worst of the {count:,} holds"
    share = share_in_words(found.share) if found.share > 0 else "none"
    if_even = (
        f"{found.share_if_even:.0%}" if found.share_if_even >= 0.01 else "under 1%"
    )
    return f"{widest} {share} of it, where an even share would be {if_even}"


def class_sentence(gap: ClassGap, facing: Facing) -> str:
    """The class of items that holds the gap."""
    items = counted(gap.items, "item")
    dataset = plain_name(gap.dataset)
    name = quoted(gap.item_class)
    return (
        f"{share_in_words(gap.share).capitalize()} of the gap is on the {items} of "
        f"{dataset} in the class {name}. There {facing.worse} scores "
        f"{number(gap.worse_mean)} and {facing.better} {number(gap.better_mean)}; "
        f"on its other items they score {number(gap.worse_elsewhere)} and "
        f"{number(gap.better_elsewhere)}."
    )


def terminal_line(items: GapItems) -> str:
    """The plainest thing that is known of where the gap lies, or ""."""
    found = items.pattern
    if isinstance(found, NoPattern):
        return ""
    if items.by_class and found.pattern is not Pattern.FEW:
        gap = items.by_class
        dataset = plain_name(gap.dataset)
        name = quoted(gap.item_class)
        share = share_in_words(gap.share).capitalize()
        return f"{share} of the gap is on the {name} items of {dataset}."
    return "" if found.pattern is Pattern.UNCLEAR else pattern_sentence(items)
