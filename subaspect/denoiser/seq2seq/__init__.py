"""The encoder-decoder of Nikolov et al., which rewrites a summary piece by piece."""
