"""From a model's entry to the back end that runs it."""

from importlib.util import find_spec
from pathlib import Path

from promptdial.core.calls import Model
from promptdial.core.errors import PromptDialError, missing_extra
from promptdial.core.progress import Progress
from promptdial.models.spec import ModelSpec


def open_model(spec: ModelSpec, base: Path, progress: Progress) -> Model:
    if not spec.local:
        from promptdial.models.endpoint.model import Endpoint

        return Endpoint(spec, progress)

    from promptdial.models.engine.architecture import unsupported_part
    from promptdial.models.local.files import locate

    files = locate(spec.local, base, spec.revision, progress)
    beyond = unsupported_part(files.config) if files.config else None
    if spec.device not in (None, "cpu") or spec.dtype != "float32":
        beyond = f"{spec.dtype} on {spec.device or 'cpu'}"
    if spec.backend != "transformers" and not beyond:
        from promptdial.models.engine.model import Engine

        return Engine(files, spec.threads, progress)

    why = f"The embedded engine supports Llama and Qwen2 in fp32 on the CPU, not {beyond}. " if beyond else ""
    if spec.backend == "engine":
        raise PromptDialError(f"{why}Set `backend: transformers` for '{spec.local}'.")
    if not (find_spec("torch") and find_spec("transformers")):
        raise missing_extra(f"{why}'{spec.local}'", "transformers")
    if beyond:
        progress.note(f"{why}Using transformers for '{spec.local}'.")
    from promptdial.models.torch_model import TorchModel

    return TorchModel(files, spec)
