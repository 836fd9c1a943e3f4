"""The survey that `collect` serves.

It asks for consent, then for a prompt for each task, then about the participant.
"""
