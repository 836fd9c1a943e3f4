"""From a plain table of scores to verdicts and explanations."""
