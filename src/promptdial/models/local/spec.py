"""The entry of a model whose weights are on this machine, and choosing what will run it."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from promptdial.core.errors import PromptDialError, missing_extra
from promptdial.models.base import Likelihoods, Model, ModelSpec, Surroundings

if TYPE_CHECKING:
    from promptdial.models.local.files import ModelFiles


class LocalSpec(ModelSpec):
    """Weights from the Hugging Face hub or a folder, run by the embedded engine or by transformers."""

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

    def open(self, surroundings: Surroundings) -> Model:
        model = self._open_here(surroundings)
        if not surroundings.ray:
            return model

        from promptdial.models.cluster import Cluster

        return Cluster(model, self, surroundings.base, surroundings.ray, surroundings.progress)

    def _open_here(self, surroundings: Surroundings) -> Model:
        from promptdial.models.local.files import locate

        files = locate(self.local, surroundings.base, self.revision, surroundings.progress)
        unsupported = self._beyond_the_engine(files)
        if self.backend != "transformers" and not unsupported:
            from promptdial.models.engine.model import Engine

            return Engine(files, self.threads, surroundings.progress)

        why = ""
        if unsupported:
            why = f"The embedded engine supports Llama and Qwen2 in fp32 on the CPU, not {unsupported}. "
        if self.backend == "engine":
            raise PromptDialError(f"{why}Set `backend: transformers` for '{self.local}'.")
        if not (find_spec("torch") and find_spec("transformers")):
            raise missing_extra(f"{why}'{self.local}'", "transformers")
        if unsupported:
            surroundings.progress.note(f"{why}Using transformers for '{self.local}'.")

        from promptdial.models.torch_model import TorchModel

        return TorchModel(files, self)

    def _beyond_the_engine(self, files: "ModelFiles") -> str | None:
        """The part of this model that the embedded engine cannot run, if there is one."""
        from promptdial.models.engine.architecture import unsupported_part

        if self.device not in (None, "cpu") or self.dtype != "float32":
            return f"{self.dtype} on {self.device or 'cpu'}"
        return unsupported_part(files.config) if files.config else None
