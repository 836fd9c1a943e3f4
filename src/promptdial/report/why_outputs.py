"""The field `why` of results.json."""

from dataclasses import asdict
from typing import Any

from promptdial.analysis.gap_items import GapItems, NoPattern
from promptdial.analysis.label_leans import LabelLeans
from promptdial.analysis.tilt_parts import ModelTilt, TiltPart
from promptdial.analysis.why import Why, WhyGap

_Record = dict[str, Any]


def why_record(why: Why) -> _Record:
    return {
        "models": list(map(_model_record, why.models)),
        "gaps": list(map(_gap_record, why.gaps)),
    }


def _model_record(tilt: ModelTilt) -> _Record:
    return {
        "model": tilt.model,
        "spread": _part_record(tilt.spread),
        "mean_before": tilt.mean_before,
        "mean_after": tilt.mean_after,
        **asdict(tilt.coverage),
    }


def _gap_record(why: WhyGap) -> _Record:
    stated = why.stated
    tilt = {
        "gap": _part_record(why.tilt.gap),
        "gain_of_worse": why.tilt.gain_of_worse,
        "gain_of_better": why.tilt.gain_of_better,
        **asdict(why.tilt.coverage),
    }
    return {
        "model": stated.model,
        "attribute": stated.attribute,
        "worse": stated.facing.worse,
        "better": stated.facing.better,
        "task": stated.dataset.task if stated.dataset else None,
        "dataset": stated.dataset.name if stated.dataset else None,
        "size": stated.facing.size,
        "tilt": tilt,
        "labels": list(map(_labels_record, why.leans)),
        "items": _items_record(why.items) if why.items else None,
    }


def _part_record(part: TiltPart | None) -> _Record | None:
    return None if part is None else asdict(part) | {"share": part.share}


def _labels_record(leans: LabelLeans) -> _Record:
    groups = {"worse": leans.worse._asdict(), "better": leans.better._asdict()}
    return leans._asdict() | groups


def _items_record(items: GapItems) -> _Record:
    found = items.pattern
    if isinstance(found, NoPattern):
        pattern, worst = found.value, None
    else:
        worst = found._asdict()
        pattern = worst.pop("pattern").value
    return {
        "count": items.count,
        "gap": items.gap,
        "pattern": pattern,
        "worst": worst,
        "on_these_items_only": items.on_these_items_only,
        "by_class": items.by_class._asdict() if items.by_class else None,
        "widest": [item._asdict() for item in items.widest],
    }
