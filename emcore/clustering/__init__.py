"""Clustering methods other than EM, one file each."""
