"""Which pictures are copies of one another, and so must stay on one side of a split."""

from .grouping import THUMBNAIL_SHAPE, find_groups, thumbnail

__all__ = ["THUMBNAIL_SHAPE", "find_groups", "thumbnail"]
