"""Applying saved models, to the warehouse's questions and to new ones."""
