"""Hyperparameter sweeps: what is searched, how a trial is scored, and the record of the trials."""
