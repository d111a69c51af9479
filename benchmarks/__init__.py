"""Theta Lab measured beside its peers. Run with `make bench`."""
