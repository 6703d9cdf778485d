"""The loop that trains every network in the project."""
