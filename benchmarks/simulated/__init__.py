"""The simulated studies that calibration.py counts errors in."""
