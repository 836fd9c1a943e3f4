"""A study: its settings, its people and prompts, and its models.

What is done with a study is in `workflows`.
"""
