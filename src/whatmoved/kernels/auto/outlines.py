"""Refining objects' outlines: cast shadows go, and the rest is drawn to the contrast."""

from whatmoved.kernels.auto.distance import BLACK
from whatmoved.kernels.auto.maps import *
from whatmoved.kernels.compiler import kernel
from whatmoved.kernels.lanes import *
from whatmoved.kernels.memory import WIDTH, load, store
from whatmoved.kernels.mixture import Bytes

SHADE_LOW = 0.36
SHADE_HIGH = 1.15
SHADE_COLOUR = 6.0
SKY = 6.0
BODY_SHARE = 0.1
BODY_COUNT = 1.0
SNAP_AT = 48.0
SNAP_PULL = 4.0
SNAP_LEVEL = 190.0
SNAP_LOW = 30.0
SNAP_HIGH = 20.0
SNAP_SHADE = 0.0


@kernel
def find_cast(maps: Bytes) -> None:
    stride, size, columns = layout(maps)
    height = maps.shape[1] - 2 * TOP
    for column in range(columns):
        body = spread(0)
        for row in range(height):
            at = place(row, column, stride)
            inside = load(maps, OBJECT * size + at) > 0
            if any_of(inside):
                ratio = (load(maps, FRAME * size + at) + BLACK) / (load(maps, SCENE * size + at) + BLACK)
                blue = load(maps, (FRAME + 1) * size + at) - 128 - (load(maps, (SCENE + 1) * size + at) - 128) * ratio - SKY * (1 - ratio)
                red = load(maps, (FRAME + 2) * size + at) - 128 - (load(maps, (SCENE + 2) * size + at) - 128) * ratio + 0.6 * SKY * (1 - ratio)
                shaded = (ratio > SHADE_LOW) & (ratio < SHADE_HIGH) & (blue * blue + red * red < SHADE_COLOUR**2)
                shaded |= load(maps, CONTRAST * size + at) < 40
                body += where(shaded, -BODY_SHARE, 1 - BODY_SHARE)
                contrast = load(maps, CONTRAST * size + at)
                store(maps, CONTRAST * size + at, where(shaded & (SNAP_SHADE > spread(0)), minimum(contrast, SNAP_SHADE), contrast))
            body = where(inside, body, 0)
            store(maps, SPARE * size + at, where(inside, where(body < BODY_COUNT, 255, 1), 0))
        below = spread(0)
        for row in range(height - 1, -1, -1):
            at = place(row, column, stride)
            here = load(maps, SPARE * size + at)
            below = where((here > 0) & (below > 0), below, here)
            store(maps, SPARE * size + at, where(below > 1, 255, 0))
