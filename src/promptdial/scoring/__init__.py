"""Reading replies and turning them into scores."""
