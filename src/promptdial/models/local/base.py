"""The part of a local model that does not depend on what computes it."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from promptdial.core.calls import Answer, CallSettings, Keep, Request
from promptdial.core.errors import PromptDialError
from promptdial.core.machine import usable_cores
from promptdial.models.base import Model, Workload
from promptdial.models.local.chat import Chat
from promptdial.models.local.files import ModelFiles, size_text
from promptdial.models.local.likelihood import Fork, make_forks
from promptdial.models.local.logits import BrokenLogits
from promptdial.models.local.replies import Reply, start_replies
from promptdial.models.local.room import DiskNeed, check_disk, check_memory
from promptdial.models.local.template import ChatTemplate

_UNLIMITED_CONTEXT = 2**20  # tokens, for a model whose configuration states no limit
# Rough figures, for forecasts until a run has been timed.
_FLOPS_PER_CORE = 70e9
_UNSHARED_PART_OF_PROMPTS = 0.7

_WORTH_A_THOUGHT = "What is 17 times 23?"
_EVEN_CHANCE = math.log(0.5)


class _ShardKey(NamedTuple):
    """Neighbouring requests run together if they agree in this."""

    shard: int
    by_likelihood: bool


def _shard_key(request: Request) -> _ShardKey:
    return _ShardKey(
        shard=request.shard,
        by_likelihood=bool(request.settings.continuations),
    )


def _context_length(files: ModelFiles) -> int:
    for key in ("max_position_embeddings", "n_positions"):
        length = files.text_config.get(key)
        if length:
            return int(length)
    return _UNLIMITED_CONTEXT


class LocalModel(Model):
    """A model whose weights run in this process.

    This class turns requests into tokens, a shard at a time, and a subclass computes on
    those tokens. The weights are downloaded and loaded for the first request, so that
    a plan or a finished study never touches them.
    """

    # A shard needs enough items to pay for running each person's prefix, but few enough
    # to keep a partial run balanced between people.
    items_per_shard = 50
    backend: str

    def __init__(self, files: ModelFiles, precision: str = "float32") -> None:
        if files.missing:
            missing = ", ".join(files.missing)
            raise PromptDialError(
                f"The model '{files.name}' lacks {missing} in {files.folder}. "
                "A local model needs its configuration, tokeniser "
                "and safetensors weights."
            )
        self.files = files
        self.precision = precision
        self.context = _context_length(files)
        self._template = ChatTemplate(files)
        self._thinks_with: dict[str | None, bool] = {}  # by system prompt
        self._is_ready = False

    @property
    def fingerprint(self) -> str:
        return self._fingerprint_with(self._template.reply_signature)

    @property
    def likelihood_fingerprint(self) -> str:
        return self._fingerprint_with(self._template.likelihood_signature)

    def _fingerprint_with(self, signature: str) -> str:
        of_the_files = f"weights {self.files.digest} {self.precision}"
        return f"{of_the_files} {signature}" if signature else of_the_files

    def describe(self) -> dict[str, Any]:
        return {
            "local": self.files.name,
            "revision": self.files.revision,
            "sha256": self.files.digest,
            "backend": self.backend,
            "precision": self.precision,
            **self._template.describe(),
        }

    def check_room(self) -> None:
        if not self._is_ready:  # from then on, its own weights take up the room
            self._check_memory()
            check_disk(self.files.name, self._disk_needs())

    def get_ready(self) -> None:
        if not self._is_ready:
            self.check_room()
            self.files.fetch_weights()
            self._is_ready = True

    def notes_on_getting_ready(self) -> list[str]:
        notes = []
        if self.files.bytes_to_download:
            size = size_text(self.files.bytes_to_download)
            notes.append(f"The first call downloads {size} of '{self.files.name}'.")
        try:
            self.check_room()
        except PromptDialError as error:
            notes.append(f"It cannot run on this machine as it is: {error}")
        return notes

    def rough_seconds(self, work: Workload) -> float:
        parameters = self.files.parameters
        tokens_read = _UNSHARED_PART_OF_PROMPTS * work.tokens_read
        tokens = tokens_read + work.tokens_written
        flops = 2 * parameters * tokens  # a multiplication and an addition for each
        flops_per_second = _FLOPS_PER_CORE * usable_cores()
        return flops / flops_per_second

    def answer(self, requests: Iterator[Request], keep: Keep) -> None:
        for key, neighbours in groupby(requests, _shard_key):
            shard = list(neighbours)
            self.get_ready()
            try:
                if key.by_likelihood:
                    self._answer_by_likelihood(shard, keep)
                else:
                    self._answer_with_text(shard, keep)
            except BrokenLogits as error:
                raise self._with_remedy(error) from error

    def _with_remedy(self, error: BrokenLogits) -> PromptDialError:
        remedy = "Its weights or config.json may be damaged: fetch the model again."
        if self.precision == "float16":
            remedy = "Many models overflow in it: set `dtype: bfloat16` or float32."
        return PromptDialError(
            f"'{self.files.name}' cannot answer in {self.precision}, as {error}. "
            f"That answer was not stored. {remedy}"
        )

    def _answer_by_likelihood(self, requests: list[Request], keep: Keep) -> None:
        forks = make_forks(
            self._chat, requests, self.context, keep, self._before_labels
        )
        if not forks:
            return
        for request, answer in self._score(forks):
            keep(request, answer)

    def _answer_with_text(self, requests: list[Request], keep: Keep) -> None:
        thinking = self._template.thinking
        replies = start_replies(self._chat, requests, self.context, keep, thinking)
        if replies:
            self._generate(replies, keep)

    def _before_labels(self, request: Request) -> str:
        """The prompt, and an empty thought if the model would begin one itself."""
        prompt = self._chat.render(request)
        marks = self._template.marks_left_to_the_model
        if marks is None or marks.are_closed(prompt):
            return prompt
        system = request.settings.system  # which can ask for thinking, or forbid it
        if system not in self._thinks_with:
            self._thinks_with[system] = self._would_begin_with(marks.opening, system)
        return prompt + marks.empty_block if self._thinks_with[system] else prompt

    def _would_begin_with(self, opening: str, system: str | None) -> bool:
        settings = CallSettings(system=system, continuations=(opening,))
        trial = Request(b"", "", "", _WORTH_A_THOUGHT, settings)
        forks = make_forks(self._chat, [trial], self.context, keep=lambda *_: None)
        if not forks:  # the system prompt alone is too long
            return False
        ((_, answer),) = self._score(forks)
        return answer.logprobs[0] > _EVEN_CHANCE

    def _check_memory(self) -> None:
        """Raises if the weights will not fit. They may not be downloaded yet.

        A subclass that holds them on another device checks that device instead.
        """
        check_memory(self.files, self.precision)

    def _disk_needs(self) -> list[DiskNeed]:
        """What is yet to be written to disk before the first answer."""
        size = self.files.bytes_to_download
        return [DiskNeed("the download", self.files.folder, size, "HF_HOME")]

    @property
    @abstractmethod
    def _chat(self) -> Chat:
        """The model's chat template and tokeniser."""

    @abstractmethod
    def close(self) -> None:
        """Frees the weights. The next request loads them again."""

    @abstractmethod
    def _score(self, forks: list[Fork]) -> Iterator[tuple[Request, Answer]]:
        """Yields each fork's request with its answer, in any order."""

    @abstractmethod
    def _generate(self, replies: list[Reply], keep: Keep) -> None:
        """Advances every reply until it ends."""
