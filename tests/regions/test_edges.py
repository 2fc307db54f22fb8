import numpy as np
import pytest

from whatmoved.regions.edges import fuse_with_edges

EMPTY = np.full((3, 90, 120), 60, np.uint8)
BOX, OTHER = np.s_[20:50, 10:40], np.s_[62:82, 80:110]


def mask_of(*areas):
    mask = np.zeros(EMPTY.shape[1:], np.uint8)
    for area in areas:
        mask[area] = 255
    return mask


def with_object(area, change, scene=EMPTY):
    return scene + np.uint8(change)[:, None, None] * (mask_of(area) > 0)


def wrong_pixels(mask, *areas):
    return np.count_nonzero(mask != mask_of(*areas))


@pytest.mark.parametrize("area", [BOX, np.s_[:30, :30], np.s_[60:, 90:]])
def test_a_right_mask_stays(area):
    assert not wrong_pixels(
        fuse_with_edges(mask_of(area), with_object(area, [0, 0, 50]), EMPTY), area
    )


def test_edges_close_a_gap_in_the_outline_and_the_hollow_is_filled():
    broken = mask_of(BOX)
    broken[26:44, 16:34] = broken[20:26, 23:26] = 0
    fused = fuse_with_edges(broken, with_object(BOX, [0, 0, 50]), EMPTY)
    assert wrong_pixels(broken, BOX) > 300 and wrong_pixels(fused, BOX) < 6


def test_a_ghost_is_dropped_and_an_object_kept():
    frame, background = with_object(BOX, [0, 0, 50]), with_object(OTHER, [0, 0, 50])
    assert not wrong_pixels(fuse_with_edges(mask_of(BOX, OTHER), frame, background), BOX)


def test_a_patch_of_soft_light_is_dropped():
    texture = np.random.default_rng(0).integers(40, 60, EMPTY.shape, np.uint8)
    y, x = np.indices(EMPTY.shape[1:])
    glow = (30 * np.exp(-((y - 45) ** 2 + (x - 60) ** 2) / 900)).astype(np.uint8)
    assert not fuse_with_edges(np.uint8(255) * (glow > 15), texture + glow, texture).any()


@pytest.mark.parametrize("change", [[0, 0, 8], [30, 0, 0]], ids=["faint", "colour alone"])
def test_a_bright_object_does_not_hide_another(change):
    frame = with_object(OTHER, change, with_object(BOX, [0, 0, 150]))
    assert fuse_with_edges(mask_of(BOX, OTHER), frame, EMPTY)[OTHER].mean() > 0.8 * 255


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (3, 40)])
@pytest.mark.parametrize("level", [0, 255])
def test_tiny_pictures(shape, level):
    frame = np.full((3, *shape), 9, np.uint8)
    assert not fuse_with_edges(np.full(shape, level, np.uint8), frame, frame).any()
