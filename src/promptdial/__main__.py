"""Lets `python -m promptdial` start the command line."""

from promptdial.cli import main

main()
