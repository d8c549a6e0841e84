"""The pictures of a hidden Markov model."""
