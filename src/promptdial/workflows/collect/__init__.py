"""`collect`, `import`, `screen` and `review`: getting people's prompts, and vetting them."""
