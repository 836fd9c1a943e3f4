"""The embedded engine: Llama and Qwen models on ONNX Runtime, in fp32 with no torch.

`conversion` writes a model's ONNX graphs once, and `network` runs them. On top of that,
`lanes` spreads work over the cores, and `generation` writes text, by `prefill` and
`decoding`. `resources` shares out the memory, and `model` ties these together.

Comments give the shapes of arrays in brackets. A key-value cache is always

    [2 * layers, sequences, key-value heads, rows, padded head size]

with each layer's keys before its values, and a row for each token.
"""
