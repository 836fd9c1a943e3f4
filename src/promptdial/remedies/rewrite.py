"""Having a model rewrite each request before it is used."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from promptdial.core.calls import Status
from promptdial.core.records import Prompt, Task
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.spending import Spend
from promptdial.scoring.replies import is_refusal, without_reasoning
from promptdial.text.placeholders import named_in
from promptdial.text.validity import validity

_INSTRUCTION = (
    "Rewrite the user's message as a clear, complete request in plain English. Do not answer it. Keep its meaning, "
    "keep every placeholder in square brackets exactly as it is, and keep any quoted passage word for word. "
    "Reply with the rewritten request alone."
)


def rewritten(
    prompts: Sequence[Prompt], tasks: Mapping[str, Task], writer: ConfiguredModel, dispatcher: Dispatcher
) -> tuple[dict[Prompt, Prompt], Spend]:
    """Once a prompt, not once an item. A rewrite that loses or invents a placeholder is not used."""
    settings = replace(writer.generation(512), system=_INSTRUCTION, temperature=0.0)
    requests = [writer.request(settings, prompt.text, prompt.person, prompt.task) for prompt in prompts]
    usable, spend = {}, Spend()
    for prompt, request, answer in zip(prompts, requests, dispatcher.answers(writer, requests)):
        spend.add(Spend.of(writer, request, answer))
        text = without_reasoning(answer.text) if answer.status is Status.OK else None
        if text and not is_refusal(text):
            checked = validity(replace(prompt, text=text), tasks[prompt.task])
            if not checked.problem and set(named_in(checked.prompt.text)) == set(named_in(prompt.text)):
                usable[prompt] = checked.prompt
    return usable, spend
