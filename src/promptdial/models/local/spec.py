"""The entry of a model that runs on this machine, and choosing what will run it."""

import contextlib
from dataclasses import replace
from datetime import date
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import (
    ByteSize,
    Field,
    JsonValue,
    PlainSerializer,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
)

from promptdial.core.errors import PromptDialError, missing_extra
from promptdial.core.progress import Progress
from promptdial.models.base import Likelihoods, Model, ModelSpec, Surroundings
from promptdial.models.pytorch.installed import require_recent_libraries

if TYPE_CHECKING:
    from promptdial.models.local.files import ModelFiles

_LEAST_MEMORY_BYTES = 1_000_000  # a smaller number has surely lost its unit
# Settings are written out as JSON, which has no dates.
_Date = Annotated[date, PlainSerializer(date.isoformat, return_type=str)]


class LocalSpec(ModelSpec):
    """A model whose weights come from the Hugging Face hub or from a folder.

    The embedded engine runs it if it can, and otherwise transformers does.
    """

    key = "local"
    key_holds = "a hub name or a folder"
    billed = False
    can_drift = False
    gives_likelihoods = Likelihoods.ALWAYS

    local: str
    revision: str | None = None
    backend: Literal["auto", "engine", "transformers"] = "auto"
    device: str | None = None
    dtype: Literal["float32", "bfloat16", "float16"] = "float32"
    threads: int | None = Field(default=None, ge=1)
    template_options: dict[str, JsonValue] = Field(default_factory=dict)
    template_date: _Date | None = None
    working_memory: ByteSize | None = None

    @field_validator("working_memory", mode="wrap")
    @classmethod
    def _has_a_unit(
        cls,
        written: object,
        parse: ValidatorFunctionWrapHandler,
    ) -> ByteSize | None:
        with contextlib.suppress(ValidationError):
            size: ByteSize | None = parse(written)
            if size is None or size >= _LEAST_MEMORY_BYTES:
                return size
        raise ValueError("give at least 1 MB, with a unit, such as 500 MB or 4 GB")

    def open(self, surroundings: Surroundings) -> Model:
        model = self._open_here(surroundings)
        if not surroundings.ray:
            return model

        from promptdial.models.cluster.model import Cluster

        return Cluster(
            model,
            self,
            surroundings.base,
            surroundings.ray,
            surroundings.progress,
        )

    def _open_here(self, surroundings: Surroundings) -> Model:
        from promptdial.models.local.files import look_up

        progress = surroundings.progress
        files = replace(
            look_up(self.local, surroundings.base, self.revision, progress),
            template_options=self.template_options,
            template_date=self.template_date,
        )
        unsupported = self._beyond_the_engine(files)
        if self.backend == "transformers" or unsupported:
            return self._open_with_transformers(files, unsupported, progress)

        from promptdial.models.engine.model import Engine

        return Engine(
            files,
            progress,
            threads=self.threads,
            working_memory=self.working_memory,
        )

    def _open_with_transformers(
        self,
        files: "ModelFiles",
        unsupported: str | None,
        progress: Progress,
    ) -> Model:
        name = self.local
        why = ""
        if unsupported:
            why = (
                "The embedded engine supports Llama, Qwen2 and Qwen3 in fp32 "
                f"on the CPU, not {unsupported}. "
            )
        if self.backend == "engine":
            raise PromptDialError(f"{why}Set `backend: transformers` for '{name}'.")
        is_installed = find_spec("torch") and find_spec("transformers")
        if not is_installed:
            raise missing_extra(f"{why}'{name}'", "transformers")
        require_recent_libraries()
        if unsupported:
            progress.note(f"{why}Using transformers for '{name}'.")

        from promptdial.models.pytorch.model import TorchModel

        return TorchModel(files, self, progress)

    def _beyond_the_engine(self, files: "ModelFiles") -> str | None:
        """The part of this model that the embedded engine cannot run, if any."""
        from promptdial.models.engine.architecture import unsupported_part

        if self.device not in (None, "cpu") or self.dtype != "float32":
            return f"{self.dtype} on {self.device or 'cpu'}"
        if not files.config:
            return None
        return unsupported_part(files.config)
