"""`screen`: flags for review."""

from promptdial.core.calls import Status
from promptdial.core.records import Prompt
from promptdial.running.dispatch import Dispatcher
from promptdial.scoring.replies import without_reasoning
from promptdial.study.study import Study
from promptdial.workflows.collect import assistance

_REFERENCE_TOKENS = 512


def reference_prompts(study: Study, dispatcher: Dispatcher) -> dict[str, list[str]]:
    """What each reference model writes when given each task's page."""
    tasks = [task for name, task in study.tasks.items() if any(prompt.task == name for prompt in study.roster.checked)]
    references: dict[str, list[str]] = {}
    for name, spec in study.settings.screen.models.items():
        caller = study.models.helper(name, spec, temperature=1.0)
        settings = caller.generation(_REFERENCE_TOKENS)
        requests = [
            caller.request(settings, assistance.reference_question(task), "", task.name, sample)
            for task in tasks
            for sample in range(assistance.SAMPLES)
        ]
        for request, answer in zip(requests, dispatcher.answers(caller, requests)):
            if answer.status in (Status.OK, Status.TRUNCATED) and (text := without_reasoning(answer.text)):
                references.setdefault(request.task, []).append(text)
    return references


def screen(study: Study) -> list[tuple[Prompt, str]]:
    roster, dispatcher = study.require_prompts(), study.dispatcher()
    signals, flags = study.store.participants.signals(), []
    for prompt, checked in roster.checked.items():
        signal = signals.get((prompt.person, prompt.task))
        typed = signal and assistance.typing_flag(prompt, study.tasks[prompt.task], signal)
        flags += [(prompt, reason) for reason in (assistance.tell_tale(prompt.text), typed, checked.problem) if reason]
    flags += assistance.overlap_flags(roster.checked, study.tasks, reference_prompts(study, dispatcher))
    study.store.decisions.replace_flags(flags)
    return flags
