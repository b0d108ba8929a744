"""Fitting and saving each site's model."""
