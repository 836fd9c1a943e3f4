"""`run`, `plan`, `status`, `analyze` and `judge-check`: from prompts or scores to a verdict."""
