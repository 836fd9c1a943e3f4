"""Loading a model's weights straight onto the devices where they will run."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.util import find_spec

import torch
import transformers

from promptdial.core.errors import PromptDialError, RunStopped, missing_extra, shorten
from promptdial.core.progress import Progress
from promptdial.models.local.files import ModelFiles
from promptdial.models.pytorch.budget import is_out_of_memory
from promptdial.models.pytorch.gpus import free_on_gpus
from promptdial.models.pytorch.placement import Placement, Placer, is_offloaded


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    if torch.backends.mps.is_available():
        return "mps"
    return "cpu"


class Loader:
    """Loads one model, in one precision, for the `device` of its entry."""

    def __init__(self, files: ModelFiles, precision: str, device: str) -> None:
        self._files = files
        self._precision = precision
        self._device = device
        self.is_for_gpus = device.startswith("cuda")

    def place(self, free: dict[int, int]) -> Placement:
        """Chooses among GPUs with so many bytes free, and reads no weights."""
        self._require_accelerate()
        with self.explaining_failure():
            return self._placer.place(free)

    def load(self, progress: Progress) -> transformers.PreTrainedModel:
        transformers.utils.logging.disable_progress_bar()
        if self._device == "cpu":
            return self._from_pretrained()
        if not self.is_for_gpus:
            self._require_accelerate()
            return self._from_pretrained(device_map={"": self._device})

        free = free_on_gpus(self._device)
        placement = self.place(free)
        if len(placement.gpus) > 1:
            numbers = ", ".join(map(str, placement.gpus))
            progress.note(f"Spreading '{self._files.name}' over GPUs {numbers}.")
        module = self._from_pretrained(**placement.loading_options)
        if is_offloaded(module):
            raise self._placer.too_large(free)
        return module

    @contextmanager
    def explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except PromptDialError:
            raise
        except Exception as error:  # transformers and torch raise many types here
            name = self._files.name
            if is_out_of_memory(error):
                raise RunStopped(
                    f"{self._device} ran out of memory while loading '{name}'. "
                    + remedy_for_memory(self._precision)
                ) from error
            model_type = self._files.config.get("model_type")
            raise PromptDialError(
                f"transformers cannot load '{name}' ({model_type} architecture) "
                f"on {self._device}: {shorten(str(error), 200)} "
                "Check `device`, or serve the model and give its `url`."
            ) from error

    @cached_property
    def _placer(self) -> Placer:
        return Placer(self._files, self._precision)

    def _require_accelerate(self) -> None:
        if not find_spec("accelerate"):
            need = f"`device: {self._device}` uses accelerate, so it"
            raise missing_extra(need, "transformers")

    def _from_pretrained(self, **placement: object) -> transformers.PreTrainedModel:
        """Each tensor goes from its file to its device, so the host holds few."""
        with self.explaining_failure():
            module = transformers.AutoModelForCausalLM.from_pretrained(
                self._files.folder,
                dtype=self._precision,
                **placement,
            )
        # The study's settings alone apply, so the model's defaults are dropped.
        module.generation_config = transformers.GenerationConfig()
        return module


def remedy_for_memory(precision: str) -> str:
    smaller = "set `dtype: bfloat16`, " if precision == "float32" else ""
    return (
        f"Stop other programs that use its memory, {smaller}or serve the model and "
        "give its `url`. Stored answers are safe, and the same command resumes."
    )
