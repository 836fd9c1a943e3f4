"""`review`: a person accepts or rejects each prompt, on a page or in a sheet.

The reviewer is shown neither who wrote a prompt nor how it scored.
"""
