"""Array types, errors, threads and compilation: what every layer shares."""
