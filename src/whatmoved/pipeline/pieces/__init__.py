"""A long recording, scanned in overlapping pieces that share nothing and are stitched in order.

A piece first warms up on the end of the one before. That one runs on until the newcomer knows
all that is in view, and its findings count up to its last frame: the seam.
"""
