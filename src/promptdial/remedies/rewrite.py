"""The remedy `rewrite`: having a model reword each prompt before it is used."""

from collections.abc import Sequence
from dataclasses import replace

from promptdial.core.calls import Answer, Request, Status
from promptdial.core.records import Prompt, Task
from promptdial.remedies.base import Arm, Forecast, Remedy, Stage, Step, Workshop
from promptdial.running.spending import Spend
from promptdial.scoring.reading.reasoning import without_reasoning
from promptdial.scoring.reading.refusals import refusal
from promptdial.scoring.reading.reply import prepared
from promptdial.text.placeholders import named_in
from promptdial.text.validity import validity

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
    instruction = _INSTRUCTION

    def __init__(self, value: str, workshop: Workshop) -> None:
        super().__init__(value, workshop)
        if value == "judge" and workshop.judge:
            self._writer = workshop.judge
        else:
            self._writer = workshop.model_named(value)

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
            text = self._usable_rewrite(prompt, answer)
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

    def forecast(self, arm: Arm) -> Forecast:
        requests = self._requests(_distinct_prompts(arm))
        due = self.workshop.dispatcher.estimate(self._writer, requests)
        return Forecast(arm, due, is_billed=self._writer.spec.billed)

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

    def _requests(self, prompts: list[Prompt]) -> list[Request]:
        return [self._request(prompt, prompt.text, MOST_TOKENS) for prompt in prompts]

    @property
    def _takes_system(self) -> bool:
        return self._writer.model.why_only_text() is None

    @property
    def _lead_in(self) -> str:
        """What goes before the text, for a writer that takes no system prompt."""
        if self._takes_system:
            return ""
        return f"{self.instruction}\n\nThe user's message:\n"

    def _request(self, prompt: Prompt, text: str, max_tokens: int) -> Request:
        settings = replace(
            self._writer.generation(max_tokens),
            system=self.instruction if self._takes_system else None,
            temperature=0.0,
        )
        return self._writer.request(
            settings,
            self._lead_in + text,
            person=prompt.person,
            task=prompt.task,
        )

    def _usable_rewrite(self, prompt: Prompt, answer: Answer) -> str | None:
        """The new text, with the syntax of its placeholders repaired.

        None means that the writer failed or refused, or lost or invented a placeholder.
        """
        text = written_text(answer)
        if text is None:
            return None
        task = self.workshop.tasks[prompt.task]
        checked = validity(replace(prompt, text=text), task)
        if checked.problem:
            return None
        rewrite = checked.prompt.text
        if set(named_in(rewrite)) != set(named_in(prompt.text)):
            return None
        return rewrite


def written_text(answer: Answer) -> str | None:
    """What the writer wrote, unless it failed, refused or was cut short."""
    if answer.status is not Status.OK:
        return None
    text = without_reasoning(answer.text)
    if not text:
        return None
    # A person's own "I can't access my account" may look like a refusal.
    refused = refusal(prepared(text))
    if refused.value and not refused.is_guess:
        return None
    return text


def _distinct_prompts(arm: Arm) -> list[Prompt]:
    """Each of the arm's prompts once, though it stands in a block for each dataset."""
    prompts: list[Prompt] = []
    for block in arm.blocks:
        prompts += block.prompts
    return list(dict.fromkeys(prompts))
