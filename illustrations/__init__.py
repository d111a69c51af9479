"""Makes the pictures that are kept in the repository: `make illustrations`."""
