"""The grid of prompts by items: sending it to models, and then scoring the stored answers."""
