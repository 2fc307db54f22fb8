"""From an input to findings: `scan` answers in one call, and `watch` frame by frame."""

from whatmoved.pipeline.scanning import scan as scan
from whatmoved.pipeline.watching import watch as watch
