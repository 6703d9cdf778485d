"""Synthetic noise, and the models that refine a summary."""
