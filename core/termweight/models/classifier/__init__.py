"""The classifier: base models that are held out, stacked and calibrated. Start at `fit.py`."""
