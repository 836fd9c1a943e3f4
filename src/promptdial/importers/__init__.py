"""People, prompts and scores from the files that users bring."""
