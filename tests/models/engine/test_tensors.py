"""Reading safetensors files, against torch's own conversion to fp32."""

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from promptdial.core.errors import PromptDialError
from promptdial.models.engine.tensors import Tensors


def tensors_holding(values, folder):
    path = folder / "model.safetensors"
    save_file({"weight": values}, path, metadata={"format": "pt"})
    return Tensors([path])


@pytest.mark.parametrize(
    "dtype",
    [torch.bfloat16, torch.float16, torch.float32, torch.float64],
)
def test_each_precision_reads_as_torch_converts_it(tmp_path, monkeypatch, dtype):
    monkeypatch.setattr("promptdial.models.engine.tensors._VALUES_PER_BLOCK", 8)
    torch.manual_seed(0)
    values = torch.randn(5, 7, dtype=dtype)
    tensors = tensors_holding(values, tmp_path)
    expected = values.float().numpy()
    np.testing.assert_array_equal(tensors.whole("weight"), expected, strict=True)


def test_quantised_weights_are_refused(tmp_path):
    tensors = tensors_holding(torch.ones(3, dtype=torch.int8), tmp_path)
    with pytest.raises(PromptDialError, match="holds I8 weights"):
        tensors.whole("weight")


def test_a_missing_tensor_is_named(tmp_path):
    tensors = tensors_holding(torch.ones(3), tmp_path)
    with pytest.raises(PromptDialError, match="lack 'bias'"):
        tensors.whole("bias")
