"""Rewriting in the user's own service, with the fall-backs that were tested."""

import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import lru_cache

from promptdial.core.calls import Answer, Status, conversation
from promptdial.core.errors import PromptDialError
from promptdial.core.records import Prompt, Task
from promptdial.shipping.parts import Rewriting
from promptdial.shipping.rewrites import WHOLE_REQUEST, usable_template, usable_words
from promptdial.text.placeholders import fill

Messages = list[dict[str, str]]

Writer = Callable[[Messages], str | None]
"""Gives the writer's reply, or None if it refused or was cut short."""

_LOG = logging.getLogger("promptdial")


class LiveRewriter:
    """Has the user's function rewrite a template once, or each request."""

    def __init__(
        self, rewriting: Rewriting, writer: Writer | None, remembered: int
    ) -> None:
        if writer is None:
            raise PromptDialError(
                f"it was tested with rewrites by '{rewriting.writer.name}'. Give "
                "`load_fix` a function that asks that model, as `rewrite`."
            )
        self._rewriting = rewriting
        self._writer = writer
        # A call that raises is not remembered, so it is made again next time.
        self._ask_once = lru_cache(remembered)(self._ask)

    @property
    def is_for_templates(self) -> bool:
        return self._rewriting.each == "template"

    def reworded(
        self,
        template: str,
        values: Mapping[str, str],
        task: Task,
        quoted: Collection[str],
        words: str | None,
    ) -> tuple[str, dict[str, str]]:
        """The template and the values to send. Whatever goes wrong, the user's own."""
        if self.is_for_templates and words is None:
            if not values:  # so the text has no placeholder to keep
                task = replace(task, required=(), fixed_text="")
            answer = _answer(self._ask_once if values else self._ask, template)
            prompt = Prompt("", task.name, template)
            return usable_template(prompt, task, answer) or template, dict(values)

        text = values[words] if words else fill(template, values, quoted)
        rewrite = usable_words(_answer(self._ask, text)) or text
        if words:
            return template, {**values, words: rewrite}
        return f"[{WHOLE_REQUEST}]", {**values, WHOLE_REQUEST: rewrite}

    def _ask(self, text: str) -> str | None:
        rewriting = self._rewriting
        return self._writer(
            conversation(rewriting.system, (), rewriting.lead_in + text)
        )


def _answer(ask: Callable[[str], str | None], text: str) -> Answer:
    try:
        reply = ask(text)
    except Exception as error:
        # Its message may quote the user, so only its kind is logged.
        _LOG.warning("A rewrite failed with %s.", type(error).__name__)
        return Answer(status=Status.FAILED)
    if reply is None:
        return Answer(status=Status.REFUSED)
    if not isinstance(reply, str):
        kind = type(reply).__name__
        raise PromptDialError(f"`rewrite` must return text or None, and not a {kind}.")
    return Answer(reply)
