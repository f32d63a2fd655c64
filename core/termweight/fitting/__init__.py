"""From documents to a fitted weighting: count, gather, prune and weigh."""
