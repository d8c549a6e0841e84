"""Families: the distributions that the components of a mixture or an HMM follow."""
