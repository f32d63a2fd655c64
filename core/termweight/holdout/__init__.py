"""Which documents are held out together: duplicates, and folds that keep them whole."""
