"""The stages on Ray. No other package imports Ray."""
