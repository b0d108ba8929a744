"""Saved models: their files, and their rows in `saved_models`."""
