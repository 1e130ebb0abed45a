"""Tableaux, and the evaluation kernels that turn a ranking into outputs and probabilities."""
