"""The study file, and the wiring of each job."""
