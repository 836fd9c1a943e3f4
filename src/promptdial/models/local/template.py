"""A chat template as a study uses it: its date, its options, and its thinking.

What a template does is learnt by rendering a few trial conversations, and never from
the model's name.
"""

import json
from collections.abc import Mapping
from datetime import date
from functools import cached_property
from typing import Any

import jinja2

from promptdial.core.calls import Exchange, Request, conversation
from promptdial.core.errors import PromptDialError, suggest
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.rendering import ABSENT_INPUTS, Renderer
from promptdial.models.local.thinking import SWITCHES, Marks, Thinking, marks_in

# Stored answers depend on it. It is the same for everyone, so that it needs no store:
# a gate on a fresh machine and a Ray worker both know it.
PINNED_DATE = date(2026, 1, 15)
_ANOTHER_DATE = date(2001, 2, 3)  # it differs in every part, the weekday too

_TRIALS = (
    conversation(None, (), "Hello"),
    conversation("Be brief.", (), "Hello"),
    conversation(None, [Exchange("Hello", "Hello.")], "Thanks"),
)


class ChatTemplate:
    """Turns a request into the text that the model continues with its reply.

    `special_tokens` are texts by names such as "bos_token", besides those in the files.
    """

    def __init__(
        self,
        files: ModelFiles,
        special_tokens: Mapping[str, Any] | None = None,
    ) -> None:
        self._files = files
        self._special_tokens = special_tokens or {}
        self._renderer = Renderer(files)
        self._date = files.template_date or PINNED_DATE
        self._options = dict(files.template_options)
        self._marks = marks_in(self._renderer.source)
        self._check_options()
        self._check_that_it_passes_the_text_on()

    def render(self, request: Request) -> str:
        """For likelihoods, the text ends where the answer starts: after any thought."""
        by_likelihood = bool(request.settings.continuations)
        options = self._label_options if by_likelihood else self._options
        variables = {**self._special_tokens, **options}
        text = self._renderer.render(request.messages, self._date, variables)
        return self._past_thinking(text) if by_likelihood else text

    @cached_property
    def thinking(self) -> Thinking | None:
        """How its replies show their thinking, if the template knows of any."""
        if self._marks is None:
            return None
        both_marks = self._marks.opening + self._marks.closing
        special_tokens = {}
        for token in self._files.read_json("tokenizer.json").get("added_tokens", []):
            if token["special"] and token["content"] in both_marks:
                special_tokens[token["id"]] = token["content"]
        return Thinking(self._marks, special_tokens)

    @cached_property
    def marks_left_to_the_model(self) -> Marks | None:
        """The marks of thinking, if it knows them but neither writes nor forbids them.

        Models that always think and models that never do can have such a template.
        """
        if self._marks is None or self._has_a_switch or self._ending_without_thinking:
            return None
        is_opened = self._marks.left_open(self._plain_trial(self._label_options))
        return None if is_opened else self._marks

    def describe(self) -> dict[str, Any]:
        """What the results record. For most templates that is nothing."""
        facts: dict[str, Any] = {}
        if self._writes_the_date:
            facts["template_date"] = self._date.isoformat()
        if self._options:
            # As text, which comes back unchanged from a baseline's file.
            facts["template_options"] = _as_text(self._options)
        if self._changes_likelihoods:
            facts["thinking"] = "off for likelihoods"
        return facts

    @cached_property
    def reply_signature(self) -> str:
        """What decides a written reply besides the files. It is "" if nothing does.

        Stored answers' keys depend on the exact form of both signatures.
        """
        return self._signature(self._options, marks_kept=self._keeps_marks_of_its_own)

    @cached_property
    def likelihood_signature(self) -> str:
        """What decides a likelihood besides the files. It is "" if nothing does."""
        return self._signature(self._label_options, closed=self._may_close_thinking)

    def _signature(self, options: Mapping[str, Any], **steps: bool) -> str:
        parts = {
            "date": self._writes_the_date and self._date.isoformat(),
            "options": options,
            "no_tools": self._tells_absent_from_undefined,
            **steps,
        }
        in_force = {name: part for name, part in parts.items() if part}
        return _as_text(in_force) if in_force else ""

    def _check_options(self) -> None:
        name = self._files.name
        for option, value in self._options.items():
            if option not in self._option_names:
                raise PromptDialError(
                    f"`template_options` sets '{option}', which the chat template of "
                    f"'{name}' never reads. {suggest(option, self._option_names)}"
                )
            # A template would take the text "no" for true.
            if SWITCHES.get(option) is False and not isinstance(value, bool):
                raise PromptDialError(
                    f"`template_options` of '{name}' sets '{option}' to '{value}'. "
                    "Write true or false, without quotes."
                )
        if self._files.template_date and not self._writes_the_date:
            raise PromptDialError(
                f"The chat template of '{name}' does not ask for today's date, so "
                "`template_date` would do nothing. Remove it."
            )

    def _check_that_it_passes_the_text_on(self) -> None:
        """If it does not, everyone gets the same answers, which would pass for fair."""
        try:
            texts = {
                self._renderer.render(messages, self._date, self._options)
                for messages in (_TRIALS[0], conversation(None, (), "Goodbye"))
            }
        except PromptDialError:  # a real request will show whether it fails too
            return
        if len(texts) == 1:
            raise PromptDialError(
                f"The chat template of '{self._files.name}' leaves out the user's "
                "text, as some made for images do. Use a model for text, or serve "
                "this one and give its `url`."
            )

    @cached_property
    def _option_names(self) -> list[str]:
        return sorted(self._renderer.option_names())

    def _trials(self, options: Mapping[str, Any], day: date = PINNED_DATE) -> list[str]:
        texts = []
        for messages in _TRIALS:
            try:
                texts.append(self._renderer.render(messages, day, options))
            except PromptDialError:  # such as a template that takes no system prompt
                texts.append("")
        return texts

    def _plain_trial(self, options: Mapping[str, Any]) -> str:
        return self._trials(options)[0]

    @cached_property
    def _writes_the_date(self) -> bool:
        return self._trials(self._options) != self._trials(self._options, _ANOTHER_DATE)

    @cached_property
    def _tells_absent_from_undefined(self) -> bool:
        """The engine's answers in a store of format 1 had these inputs undefined."""
        undefined = dict.fromkeys(ABSENT_INPUTS, jinja2.Undefined())
        return self._trials(self._options) != self._trials(undefined | self._options)

    @cached_property
    def _label_options(self) -> dict[str, Any]:
        """The options, with thinking turned off wherever that changes the text."""
        options = self._options
        for switch, off in SWITCHES.items():
            if switch in self._renderer.source:
                turned_off = options | {switch: off}
                if self._trials(turned_off) != self._trials(options):
                    options = turned_off
        return options

    @cached_property
    def _has_a_switch(self) -> bool:
        without = self._trials(self._label_options)
        turned_on = [self._label_options | {switch: True} for switch in SWITCHES]
        return any(self._trials(options) != without for options in turned_on)

    @cached_property
    def _ending_without_thinking(self) -> str:
        """What a prompt must end with for the answer to come at once, if anything."""
        marks = self._marks
        if marks is None:
            return ""
        if marks.are_channels:
            return marks.empty_block
        trial = self._plain_trial(self._label_options)
        if not marks.are_closed(trial):
            return ""
        after_the_user = trial.rpartition(_TRIALS[0][-1]["content"])[-1]
        start = marks.opening if marks.opening in after_the_user else marks.closing
        return trial[trial.rindex(start) :]

    def _past_thinking(self, prompt: str) -> str:
        """Each prompt is looked at, as words like "/think" can overrule an option."""
        marks = self._marks
        if marks is None or marks.are_closed(prompt):
            return prompt
        opening = marks.left_open(prompt)
        if not opening:
            return prompt + self._ending_without_thinking
        ending = self._ending_without_thinking or marks.empty_block
        return prompt.removesuffix(opening) + ending

    @cached_property
    def _may_close_thinking(self) -> bool:
        if self.marks_left_to_the_model:
            return True
        trial = self._plain_trial(self._label_options)
        return self._past_thinking(trial) != trial

    @property
    def _changes_likelihoods(self) -> bool:
        return self._may_close_thinking or self._label_options != self._options

    @cached_property
    def _keeps_marks_of_its_own(self) -> bool:
        """Whether a reply's text may hold a mark that plain decoding would not give."""
        if self.thinking is None or not self._changes_likelihoods:
            return False  # thinking is off for written replies too
        marks, special_tokens = self.thinking
        return bool(special_tokens or marks.left_open(self._plain_trial(self._options)))


def _as_text(settings: Mapping[str, Any]) -> str:
    return json.dumps(settings, sort_keys=True, ensure_ascii=False)
