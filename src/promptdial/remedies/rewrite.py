"""The remedy `rewrite`: having a model reword each prompt before it is used."""

from dataclasses import replace

from promptdial.core.calls import Answer, Status
from promptdial.core.records import Prompt
from promptdial.remedies.base import Arm, Remedy, Stage, Workshop
from promptdial.running.spending import Spend
from promptdial.scoring.replies import is_refusal, without_reasoning
from promptdial.text.placeholders import named_in
from promptdial.text.validity import validity

_INSTRUCTION = (
    "Rewrite the user's message as a clear, complete request in plain English. Do not answer it. Keep its meaning, "
    "keep every placeholder in square brackets exactly as it is, and keep any quoted passage word for word. "
    "Reply with the rewritten request alone."
)
_MOST_TOKENS = 512


class Rewrite(Remedy):
    """Has the named model, or the judge, rewrite each prompt: once for the prompt, and not once for each item."""

    key = "rewrite"
    stage = Stage.REWORD_PROMPT

    def __init__(self, value: str, workshop: Workshop) -> None:
        super().__init__(value, workshop)
        if value == "judge" and workshop.judge:
            self._writer = workshop.judge
        else:
            self._writer = workshop.model_named(value)

    def apply(self, arm: Arm) -> Arm:
        writer = self._writer
        prompts = list(dict.fromkeys(prompt for block in arm.blocks for prompt in block.prompts))
        settings = replace(writer.generation(_MOST_TOKENS), system=_INSTRUCTION, temperature=0.0)
        requests = [writer.request(settings, prompt.text, prompt.person, prompt.task) for prompt in prompts]
        answers = self.workshop.dispatcher.answers(writer, requests)

        rewrites = {}
        spend = Spend()
        for prompt, request, answer in zip(prompts, requests, answers):
            spend.add(Spend.of(writer, request, answer))
            text = self._usable_rewrite(prompt, answer)
            if text is not None:
                rewrites[prompt] = text

        warning = f"{len(rewrites)} of {len(prompts)} rewrites were usable; the rest ran as written."
        rewritten = arm.with_texts(lambda prompt, _: rewrites.get(prompt, prompt.text))
        return replace(rewritten, preparation=(*arm.preparation, spend), warnings=(*arm.warnings, warning))

    @classmethod
    def defaults(cls, workshop: Workshop) -> dict[str, str]:
        return {"rewrite": workshop.baseline.name}

    def _usable_rewrite(self, prompt: Prompt, answer: Answer) -> str | None:
        """None if the writer failed or refused, or if it lost or invented a placeholder."""
        if answer.status is not Status.OK:
            return None
        text = without_reasoning(answer.text)
        if not text or is_refusal(text):
            return None
        checked = validity(replace(prompt, text=text), self.workshop.tasks[prompt.task])
        rewrite = checked.prompt.text
        if checked.problem or set(named_in(rewrite)) != set(named_in(prompt.text)):
            return None
        return rewrite
