"""Questions put to stored results. Until pictures are asked for, nothing here decodes a frame."""

from whatmoved.searching.run import search as search
