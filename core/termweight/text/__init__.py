"""From strings to counts: normalising, tokenising, n-grams and the vocabulary."""
