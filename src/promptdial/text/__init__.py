"""Working with people's wording: placeholders, words, features and variants."""
