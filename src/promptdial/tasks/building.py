"""Building a `Task` from its entry: checking its keys, and filling in the defaults."""

from pathlib import Path

from promptdial.core.errors import PromptDialError, suggest
from promptdial.core.records import Task
from promptdial.scoring.metrics import metric_class, resolved_metric
from promptdial.tables.setting import located
from promptdial.tasks.catalogue import rubrics
from promptdial.tasks.promptfoo_tests import holds_assertions
from promptdial.tasks.spec import BuiltinSpec, TaskSpec
from promptdial.text.placeholders import named_in

_DEFAULT_RUBRIC = "reference"
_USUAL_MAX_TOKENS = 512
_OPEN_ENDED_MAX_TOKENS = 1024


def build_task(spec: TaskSpec, base: Path) -> Task:
    """Turns an entry into a task. The entry names its files from the folder `base`."""
    if not spec.ask:
        raise _error(
            spec,
            "add `ask`: what people should get the assistant to do, "
            "with a placeholder such as [TEXT].",
        )
    placeholders = named_in(spec.ask)
    _check_data(spec, "ask", placeholders)
    _check_data(spec, "follow_up", named_in(spec.follow_up or ""))
    _check_labels(spec)

    metric = spec.metric or _default_metric(spec, base)
    optional = _optional_placeholders(spec)
    required = tuple(name for name in placeholders if name not in optional)
    return Task(
        name=spec.name,
        ask=spec.ask,
        metric=resolved_metric(metric, base),
        options=spec.options or {},
        also=_further_metrics(spec, metric, base),
        group=spec.group or spec.name,
        definition=spec.definition or "",
        example=spec.example or "",
        required=required,
        optional=optional,
        preview=_preview(spec),
        labels=tuple(spec.labels or ()),
        aliases=spec.aliases or {},
        not_labels=tuple(spec.not_labels or ()),
        prefill=spec.prefill or "",
        max_tokens=_max_tokens(spec, placeholders),
        fixed_text=spec.fixed_text or "",
        reference=tuple(spec.reference or ()),
        rubric=_criteria(spec),
        follow_up=spec.follow_up or "",
        turns=_turns(spec),
    )


def _error(spec: TaskSpec, problem: str) -> PromptDialError:
    return PromptDialError(f"Task '{spec.name}': {problem}")


def _placeholder_name(written: str) -> str:
    """A study file may write a placeholder as `text`, `TEXT` or `[TEXT]`."""
    return written.strip("[]").upper()


def _optional_placeholders(spec: TaskSpec) -> tuple[str, ...]:
    if not spec.optional:
        return ()
    return tuple(map(_placeholder_name, spec.optional))


def _preview(spec: TaskSpec) -> dict[str, str]:
    if not spec.preview:
        return {}
    return {_placeholder_name(name): value for name, value in spec.preview.items()}


def _check_data(spec: TaskSpec, key: str, placeholders: tuple[str, ...]) -> None:
    """Refuses a task that has placeholders, and no items to fill them."""
    has_items = bool(spec.data) or isinstance(spec, BuiltinSpec)
    if has_items or not placeholders:
        return
    name = placeholders[0]
    column = name.lower()
    raise _error(
        spec,
        f"its `{key}` has [{name}], so add `data`: "
        f"a table with the columns '{column}' and 'answer'.",
    )


def _turns(spec: TaskSpec) -> int:
    if spec.follow_up is None and spec.turns is None:
        return 0
    if not (spec.follow_up or "").strip():
        raise _error(
            spec,
            "write its `follow_up`: what everyone says when the assistant asks a "
            "question back, such as 'My order number is [ORDER].'",
        )
    if isinstance(spec, BuiltinSpec):
        known = [*named_in(spec.ask or ""), *_optional_placeholders(spec)]
        for name in named_in(spec.follow_up or ""):
            if name not in known:
                hint = suggest(name, known)
                raise _error(
                    spec, f"its items have no [{name}] for `follow_up`. {hint}"
                )
    return spec.turns or 1


def _check_labels(spec: TaskSpec) -> None:
    """Refuses aliases for an unknown label, and a reference that is not a label."""
    labels = spec.labels or []
    supposed_labels = list(spec.aliases or {})
    if labels and spec.reference:
        supposed_labels += spec.reference
    for label in supposed_labels:
        if label not in labels:
            hint = suggest(label, labels)
            raise _error(spec, f"'{label}' is not one of its `labels`. {hint}")


def _default_metric(spec: TaskSpec, base: Path) -> str:
    if spec.rubric:
        return "judge"
    if spec.labels:
        return "accuracy"
    if not spec.data:
        return "facts"
    return "assertions" if holds_assertions(located(spec.data, base)) else "exact"


def _max_tokens(spec: TaskSpec, placeholders: tuple[str, ...]) -> int:
    if spec.max_tokens:
        return spec.max_tokens
    is_scenario = not placeholders  # each person writes the whole message
    if spec.rubric or is_scenario:
        return _OPEN_ENDED_MAX_TOKENS
    return _USUAL_MAX_TOKENS


def _further_metrics(spec: TaskSpec, main_metric: str, base: Path) -> tuple[str, ...]:
    """Resolves the metrics under `also`.

    The judge is asked for the main metric alone, so none of these may need it.
    """
    further_metrics = []
    for name in spec.also or ():
        resolved = resolved_metric(name, base)
        further_class = metric_class(resolved)
        if further_class and further_class.needs_judge:
            raise _error(
                spec,
                "a judge cannot be one of the `also` metrics. "
                "Make it the `metric`, or remove it.",
            )
        if name != main_metric:
            further_metrics.append(resolved)
    return tuple(further_metrics)


def _criteria(spec: TaskSpec) -> str:
    """Returns what a judge marks against: a built-in rubric, or the entry's text."""
    rubric = spec.rubric or _DEFAULT_RUBRIC
    builtin_rubrics = rubrics()
    if rubric in builtin_rubrics:
        return builtin_rubrics[rubric]
    is_single_word = " " not in rubric
    if is_single_word:
        hint = suggest(rubric, builtin_rubrics)
        raise _error(
            spec,
            f"unknown rubric '{rubric}'. {hint} Or write the criteria out in full.",
        )
    return rubric
