"""Rating sheets for human evaluation, and the scoring of those that come back."""
