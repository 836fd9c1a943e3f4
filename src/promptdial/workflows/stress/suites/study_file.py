"""Writing the study file of `audit`, and changing it with the user's edits kept."""

import io
import json
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from promptdial.core.errors import PromptDialError
from promptdial.core.machine import write_whole
from promptdial.core.progress import Progress
from promptdial.core.records import digest
from promptdial.core.schema import as_list, checked
from promptdial.models.base import Surroundings
from promptdial.models.endpoint.sending.credentials import key_in
from promptdial.models.endpoint.sending.settings import SendingSpec
from promptdial.outputs.new_files import create
from promptdial.study.settings import StudySettings
from promptdial.tables.decoding import read_text
from promptdial.tables.yaml_files import read_settings, read_yaml
from promptdial.workflows.stress.suites.catalogue import SUITES, chosen_suites
from promptdial.workflows.stress.suites.options import AuditOptions

_MODEL_NAME = "assistant"
# A small model that rambles to the suites' own caps would take days on a CPU.
_LOCAL_MAX_TOKENS = "512"
# A new address must not be sent the old one's key unless the user says so.
_KEYS_FOR_ONE_SERVER = {"key_env", "key_command", "headers"}
_UNWRAPPED = 4096  # columns

_NAME_THE_ASSISTANT = (
    "Say which assistant to audit: --url URL --model NAME for a server, "
    "--local NAME for a model on this machine, or --python FILE.py:FUNCTION."
)
# The mark is a checksum of all that follows, so that any edit shows.
_HEADING = (
    "# Written by `promptdial audit` ({mark}). Edit it freely: your changes are kept.\n"
)
_MARK = re.compile(r"# Written by `promptdial audit` \((\w+)\).*\n")


def prepare_study(file: Path, options: AuditOptions, progress: Progress) -> None:
    """Writes the study file, or brings it into line with the options.

    A file that nobody has edited follows a command that names an assistant wholly.
    Otherwise only the options that were given are changed.
    """
    if file.parent.exists() and not file.parent.is_dir():
        raise PromptDialError(f"{file.parent} is a file. Name a folder for the audit.")
    if not file.exists():
        create({file: _new_text(file.parent, options, progress)})
        progress.note(f"Wrote {file}.")
        return

    try:
        settings = read_settings(file, StudySettings)
    except PromptDialError:
        return  # opening the study tells the same error, and sets its old verdict aside
    _require_an_audit(file, settings)
    old = read_text(file)
    if _is_unedited(old) and options.names_an_assistant:
        new = _new_text(file.parent, options, progress)
    else:
        new = _changed_text(file, old, options, progress)
    if new != old:
        write_whole(file.resolve(), new)
        progress.note(f"Changed {file} to match the options.")


def _require_an_audit(file: Path, settings: StudySettings) -> None:
    if not settings.stress.suites:
        raise PromptDialError(
            f"{file} is a study of another kind, so it was left as it is. "
            "Name a new folder for the audit, "
            f"or add `stress: {{suites: [{', '.join(SUITES)}]}}` to that study."
        )


def _marked(body: str) -> str:
    return _HEADING.format(mark=digest(*body.splitlines())) + body


def _is_unedited(text: str) -> bool:
    heading = _MARK.match(text)
    return heading is not None and _marked(text[heading.end() :]) == text


def _check(
    folder: Path, settings: dict[str, Any], progress: Progress, opening: bool = True
) -> None:
    """Raises if the settings are wrong, or name a key or a function that is missing."""
    models = checked(StudySettings, settings, "The options").models
    for name, spec in models.items() if opening else ():
        if isinstance(spec, SendingSpec) and spec.key_env:
            key_in(spec.key_env)
        model = spec.open(Surroundings(folder, progress, name=name))
        model.why_only_text()  # which needs a function's code to load


def _new_text(folder: Path, options: AuditOptions, progress: Progress) -> str:
    entry = options.model_keys(folder)
    if not options.names_an_assistant:
        raise PromptDialError(_NAME_THE_ASSISTANT)
    suites = chosen_suites(options.suites) or list(SUITES)
    keys = options.study_keys(folder)
    _check(folder, {**keys, "models": {_MODEL_NAME: entry}}, progress)

    lines = [
        "# Paths are relative to this file, and answers are stored beside it.",
        "",
        "# What to ask: ready suites, or in their place your own `questions: FILE`.",
        "stress:",
        f"  suites: [{', '.join(suites)}]",
        "",
        "models:",
        f"  {_MODEL_NAME}:",
        *(f"    {key}: {_quoted(value)}" for key, value in entry.items()),
        *_further_model_lines(entry),
        "    # fix: results/fixes/NAME.json  # once `promptdial fix` has written one",
        "",
        "# Items to ask in each wording. Without it, suites share about 3,000 calls.",
        f"items: {keys['items']}" if "items" in keys else "# items: 200",
        "# The largest loss that you accept, in points out of 100.",
        "margin: 5",
    ]
    if "data_dir" in keys:
        lines.append("# Local copies of the suites. What is not there is downloaded.")
        lines.append(f"data_dir: {_quoted(keys['data_dir'])}")
    return _marked("\n".join(lines) + "\n")


def _further_model_lines(entry: dict[str, str]) -> list[str]:
    if "local" in entry:
        return [
            f"    max_tokens: {_LOCAL_MAX_TOKENS}  # raise it for a model that reasons"
        ]
    price = "    # price: {input: 0.15, output: 0.60}  # per million tokens"
    if "url" in entry:
        return ["    # system: system.txt  # your assistant's system prompt", price]
    return [price]


def _quoted(text: str) -> str:
    """JSON's strings are YAML's too, so a name such as `a: b` or `null` stays text."""
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _changed_text(
    file: Path, text: str, options: AuditOptions, progress: Progress
) -> str:
    """The file with the options' keys changed, and its other keys and comments kept."""
    folder = file.parent
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = _UNWRAPPED
    document = yaml.load(text)
    before = read_yaml(file)  # with every value as text
    after = read_yaml(file)

    for key, value in options.study_keys(folder).items():
        if before.get(key) != str(value):
            document[key] = after[key] = value
    suites = chosen_suites(options.suites)
    if suites and suites != chosen_suites(as_list(before["stress"]["suites"])):
        document["stress"]["suites"] = after["stress"]["suites"] = suites
    given = options.model_keys(folder)
    is_new_model = not _has_model(before, given)
    if is_new_model:
        name = _entry_to_change(file, before, given)
        document["models"][name].update(given)
        after["models"][name].update(given)
    if after == before:
        return text

    _check(folder, after, progress, opening=is_new_model)
    written = io.StringIO()
    yaml.dump(document, written)
    if _is_unedited(text):
        return _marked(_MARK.sub("", written.getvalue(), count=1))
    return written.getvalue()


def _has_model(settings: dict[str, Any], given: dict[str, str]) -> bool:
    entries = (settings.get("models") or {}).values()
    return not given or any(given.items() <= entry.items() for entry in entries)


def _entry_to_change(
    file: Path, settings: dict[str, Any], given: dict[str, str]
) -> str:
    """The name of the study's one model, if its other keys can stay as they are."""
    models: dict[str, dict[str, Any]] = settings.get("models") or {}
    kind = next((key for key in ("local", "python") if key in given), "url")
    if len(models) == 1:
        ((name, entry),) = models.items()
        has_moved = "url" in given and given["url"] != entry.get("url")
        stale = _KEYS_FOR_ONE_SERVER if has_moved else {"folder"}
        if kind in entry and not (stale & entry.keys()) - given.keys():
            return name
    raise PromptDialError(
        f"The options name another assistant than {file} does, and changing its "
        "`models` could lose what you set there. "
        "Edit them in the file and leave those options out, or name a new folder."
    )
