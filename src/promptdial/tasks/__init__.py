"""Tasks and their items: built in, downloaded, or from a user's table."""
