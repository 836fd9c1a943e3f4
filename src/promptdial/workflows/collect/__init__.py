"""`collect`, `import`, `screen` and `review`: getting and vetting people's prompts."""
