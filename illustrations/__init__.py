"""Makes the pictures that are kept in the repository: `python -m illustrations`."""
