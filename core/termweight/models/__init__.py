"""Weights and labels in; linear models, their stacking, predictions and explanations out."""
