"""Which pictures are copies of one another, and so must stay on one side of a split."""

from .grouping import find_groups

__all__ = ["find_groups"]
