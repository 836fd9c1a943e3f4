"""The memory that is free on this machine's NVIDIA GPUs."""

import torch

from promptdial.core.errors import PromptDialError, counted, shorten

# What CUDA says if another process fills a GPU, or has it exclusively.
_SIGNS_OF_ANOTHER_USER = ("out of memory", "busy or unavailable")


def free_on_gpu(gpu: int) -> int:
    """Returns the bytes that this process can still take."""
    try:
        free, _ = torch.cuda.mem_get_info(gpu)
    except RuntimeError as error:
        if any(sign in str(error) for sign in _SIGNS_OF_ANOTHER_USER):
            return 0
        raise PromptDialError(
            f"torch cannot use GPU {gpu}: {shorten(str(error), 200)} "
            "Check the driver with `nvidia-smi`, or set `device: cpu`."
        ) from error
    held_for_reuse = torch.cuda.memory_reserved(gpu) - torch.cuda.memory_allocated(gpu)
    return int(free + held_for_reuse)


def free_on_gpus(device: str) -> dict[int, int]:
    """Returns the free bytes by GPU: of all for "cuda", and of one for "cuda:1"."""
    count = torch.cuda.device_count()
    if count == 0:
        raise PromptDialError(
            f"`device: {device}` needs a GPU, and torch {torch.__version__} finds "
            "none. Check `nvidia-smi`, and that torch is a build for CUDA. "
            "Or remove `device`."
        )
    _, _, chosen = device.partition(":")
    if not chosen:
        return {gpu: free_on_gpu(gpu) for gpu in range(count)}
    if not chosen.isdecimal() or int(chosen) >= count:
        raise PromptDialError(
            f"There is no `device: {device}`: torch finds {counted(count, 'GPU')}, "
            "numbered from 0. With `device: cuda`, it chooses among them."
        )
    return {int(chosen): free_on_gpu(int(chosen))}
