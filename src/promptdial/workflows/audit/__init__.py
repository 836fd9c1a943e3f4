"""The audit itself: `run`, `plan`, `status`, `analyze` and `judge-check`."""
