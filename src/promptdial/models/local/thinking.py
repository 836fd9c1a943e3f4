"""The marks that set a model's thinking apart from its answer."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

# The options by which templates turn thinking off, each with the value that does.
SWITCHES: Mapping[str, object] = {
    "enable_thinking": False,
    "thinking": False,
    "thinking_budget": 0,
}


class Marks(NamedTuple):
    """How one family of models starts and ends its thinking."""

    opening: str
    closing: str
    padding: str = ""  # what the model was trained to see after each mark
    # The reply is in named channels: the closing mark starts the answer's channel, and
    # is needed whether or not there was any thinking.
    are_channels: bool = False

    @property
    def empty_block(self) -> str:
        """What tells the model that it has done its thinking."""
        if self.are_channels:
            return self.closing
        return f"{self.opening}{self.padding}{self.closing}{self.padding}"

    def left_open(self, prompt: str) -> str:
        """The opening mark that a prompt ends with, and its white space, or ""."""
        if not prompt.rstrip().endswith(self.opening):
            return ""
        return prompt[prompt.rindex(self.opening) :]

    def are_closed(self, prompt: str) -> bool:
        return prompt.rstrip().endswith(self.closing)


# `scoring/reading/reasoning.py` must know each of these.
KNOWN_MARKS = (
    Marks(
        "<|channel|>analysis<|message|>",
        "<|channel|>final<|message|>",
        are_channels=True,
    ),
    Marks("<think>", "</think>", padding="\n\n"),
    Marks("<thinking>", "</thinking>", padding="\n\n"),
    Marks("<thought>", "</thought>", padding="\n\n"),
    Marks("<seed:think>", "</seed:think>"),
    Marks("<mm:think>", "</mm:think>"),
    Marks("[THINK]", "[/THINK]"),
    Marks("◁think▷", "◁/think▷"),
    Marks("<|channel>thought", "<channel|>"),
    Marks("<|inner_prefix|>", "<|inner_suffix|>"),
)


def marks_in(template_source: str) -> Marks | None:
    """The marks that a chat template writes, or cuts from earlier replies."""
    for marks in KNOWN_MARKS:
        if marks.opening in template_source or marks.closing in template_source:
            return marks
    return None


class Thinking(NamedTuple):
    """What keeps the marks in a reply's text, so that it is read after its thinking."""

    marks: Marks
    special_tokens: Mapping[int, str]  # the parts of the marks that decoding would drop

    def decode(
        self,
        tokens: Sequence[int],
        decode_plainly: Callable[[Sequence[int]], str],
    ) -> str:
        parts = []
        for is_mark, run in groupby(tokens, self.special_tokens.__contains__):
            if is_mark:
                parts += [self.special_tokens[token] for token in run]
            else:
                parts.append(decode_plainly(list(run)))
        return "".join(parts)
