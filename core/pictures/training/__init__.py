"""A run on a set of pictures: its recipe, split, scores and diagnosis."""
