"""The pictures as plain files, so that a browser keeps them and a visit computes nothing."""

from thetalab.server.static import StaticFolder

from .markup import PICTURE_FOLDER

PICTURES = StaticFolder(PICTURE_FOLDER)
