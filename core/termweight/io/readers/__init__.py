"""One reader for each corpus format, and what they share."""
