"""Fits the weights that pyscore ships, on real sites. `make weights` runs it."""
