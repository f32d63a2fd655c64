"""What a fitted model can say about a text, a class or a term."""
