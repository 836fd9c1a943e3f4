"""The remedy `rewrite`: having a model reword each prompt before it is used."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Literal

from promptdial.core.calls import Request, Status
from promptdial.core.records import Prompt, Task
from promptdial.remedies.base import Arm, Remedy, RemedyForecast, Stage, Step, Workshop
from promptdial.remedies.model_names import entry_for, name_of
from promptdial.running.spending import Spend
from promptdial.shipping.parts import Rewriting
from promptdial.shipping.rewrites import usable_template

_INSTRUCTION = (
    "Rewrite the user's message as a clear, complete request in plain English. "
    "Do not answer it. Keep its meaning, keep every placeholder in square brackets "
    "exactly as it is, and keep any quoted passage word for word. "
    "Reply with the rewritten request alone."
)
MOST_TOKENS = 512


class Rewrite(Remedy):
    """Has the named model, or the judge, rewrite each prompt.

    A prompt is rewritten once, with its placeholders, and not once for each item.
    """

    key = "rewrite"
    stage = Stage.REWORD_PROMPT
    usual_instruction = _INSTRUCTION
    each: ClassVar[Literal["template", "request"]] = "template"

    def __init__(
        self, value: str, workshop: Workshop, shipped: Rewriting | None = None
    ) -> None:
        super().__init__(value, workshop)
        self._shipped = shipped
        self.instruction = shipped.instruction if shipped else self.usual_instruction
        if value == "judge" and workshop.judge:
            self._writer = workshop.judge
        else:
            self._writer = workshop.model_named(value)
        if workshop.own_epoch is not None and self._writer.spec.can_drift:
            self._writer = replace(self._writer, epoch=workshop.own_epoch)

    def apply(self, arm: Arm) -> Arm:
        prompts = _distinct_prompts(arm)
        requests = self._requests(prompts)
        answers = self.workshop.dispatcher.answers(self._writer, requests)

        rewrites = {}
        untried = set()
        spend = Spend()
        for prompt, request, answer in zip(prompts, requests, answers):
            spend.add(Spend.of(self._writer, request, answer))
            if answer.status is Status.FAILED:
                untried.add(prompt.person)
            text = usable_template(prompt, self.workshop.tasks[prompt.task], answer)
            if text is not None:
                rewrites[prompt] = text

        def new_text(prompt: Prompt, _task: Task) -> str:
            return rewrites.get(prompt, prompt.text)

        warning = (
            f"{len(rewrites)} of {len(prompts)} rewrites were usable; "
            "the rest ran as written."
        )
        return replace(
            arm.with_texts(new_text),
            preparation=(*arm.preparation, spend),
            warnings=(*arm.warnings, warning),
            untried=arm.untried | untried,
        )

    def forecast(self, arm: Arm) -> RemedyForecast:
        due = self.workshop.dispatcher.estimate(self._writer, self._requests_for(arm))
        return RemedyForecast(arm, due, is_billed=self._writer.spec.billed)

    def step(self, tasks: Sequence[Task]) -> Step:
        writer = f"'{self._writer.name}'"
        place = "as its system prompt" if self._takes_system else "before the prompt"
        return Step(
            what=f"a rewrite of each prompt by {writer}",
            how=(
                f"Send each user's prompt to {writer} first, with its placeholders "
                "unfilled, and use the reply in its place. If the reply is missing, "
                "refused or cut short, or loses or adds a placeholder, keep the "
                f"prompt as it is. Give {writer} this {place}:"
            ),
            text=self._lead_in or self.instruction,
        )

    def packed(self, tasks: Sequence[Task]) -> Any:
        return self._rewriting.model_dump()

    @classmethod
    def unpacked(cls, packed: Any, workshop: Workshop) -> Any:
        """The file says how it was tested, whatever kind of study now names it."""
        from promptdial.remedies.request_rewrite import RequestRewrite

        shipped = Rewriting.under(cls.key, packed)
        writers = dict(workshop.models)
        if workshop.judge:
            writers["judge"] = workshop.judge
        writer = entry_for(shipped.writer, writers, "Its rewrites are written by")
        if shipped.each == "request" or workshop.wordings_vary_by_item:
            return RequestRewrite(writer, workshop, shipped)
        return Rewrite(writer, workshop, shipped)

    @classmethod
    def defaults(cls, workshop: Workshop) -> dict[str, str]:
        return {"rewrite": workshop.baseline.name}

    @classmethod
    def why_no_default(cls, workshop: Workshop) -> str | None:
        baseline = workshop.baseline
        if baseline.model.why_only_text() is None:
            return None
        return (
            f"'{baseline.name}' takes only a user's text, and would answer a prompt "
            "that it was meant to reword. Under `remedies`, name another writer, "
            "as in {rewrite: judge}"
        )

    def _requests_for(self, arm: Arm) -> list[Request]:
        """All that the writer is asked."""
        return self._requests(_distinct_prompts(arm))

    def _requests(self, prompts: list[Prompt]) -> list[Request]:
        return [self._request(prompt, prompt.text, MOST_TOKENS) for prompt in prompts]

    @cached_property
    def _rewriting(self) -> Rewriting:
        as_tested = self._shipped is None or self._shipped.as_system
        return Rewriting(
            each=self.each,
            instruction=self.instruction,
            writer=name_of(self._writer),
            as_system=as_tested and self._writer.model.why_only_text() is None,
        )

    @property
    def _takes_system(self) -> bool:
        return self._rewriting.as_system

    @property
    def _lead_in(self) -> str:
        return self._rewriting.lead_in

    def _request(self, prompt: Prompt, text: str, max_tokens: int) -> Request:
        settings = replace(
            self._writer.generation(max_tokens),
            system=self._rewriting.system,
            temperature=0.0,
        )
        return self._writer.request(
            settings,
            self._lead_in + text,
            person=prompt.person,
            task=prompt.task,
        )


def _distinct_prompts(arm: Arm) -> list[Prompt]:
    """Each of the arm's prompts once, though it stands in a block for each dataset."""
    prompts: list[Prompt] = []
    for block in arm.blocks:
        prompts += block.prompts
    return list(dict.fromkeys(prompts))
