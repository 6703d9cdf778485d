"""Oracles, the three subsets, codes, and relabelling."""
