"""The `transformers` extra, which runs any causal chat model on CUDA, MPS or CPU."""
