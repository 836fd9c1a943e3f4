"""The survey and the review page."""
