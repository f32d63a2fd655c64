"""From documents to counts: normalising, tokenising, n-grams, counting and the vocabulary."""
