"""Summaries that you can steer by importance, diversity and position."""
