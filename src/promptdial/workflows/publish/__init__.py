"""`export` and `withdraw`: sharing a study's data, and taking a person out of it."""
