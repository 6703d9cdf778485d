"""ROUGE, BERTScore, repetition, position and significance."""
