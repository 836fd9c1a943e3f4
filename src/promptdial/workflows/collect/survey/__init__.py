"""The survey that `collect` serves: consent, a page for each task, then questions about the participant."""
