"""Sending the grid of prompts by items to models, and scoring the stored answers."""
