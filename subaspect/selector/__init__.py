"""Choosing a document's sentences under a code and a length."""
