"""From files, folders and zips to small pictures, and to the classes that their names give."""

from .classes import folder_classes
from .files import read_in_order, read_pictures
from .shrinking import SmallPicture, small_picture

__all__ = ["SmallPicture", "folder_classes", "read_in_order", "read_pictures", "small_picture"]
