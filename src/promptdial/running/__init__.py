"""Planning, sending and scoring the grid of prompts by items."""
