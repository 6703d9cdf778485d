"""Sentences to vectors, with one back end for each kind of hardware."""
