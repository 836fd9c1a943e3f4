"""`review`: a person accepts or rejects each prompt, on a page or in a sheet, blind to its writer and its score."""
