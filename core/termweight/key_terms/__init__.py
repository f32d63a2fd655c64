"""Keywords: the terms that mark each group of documents, or each document."""
