"""The numbers that the detector runs on, in one record that the kernels read at run time.

They are not settings: one set serves every video. Lengths are analysed pixels, times are seconds,
and levels are those of the picture after `background/auto/levels.py` has stretched it. "Evidence"
is 16 log₂(1 + squared distance in standard deviations). A "size" is √(width × height) of a box.
"""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Parameters:
    # Size and levels.
    analysis_pixels: float = 120_000  # Pictures are shrunk by a whole factor to about this.
    white_level: float = 200  # A dim picture's brightest parts are stretched up to this,
    most_stretch: float = 4  # by this factor at most.
    least_stretch: float = 1.6  # Pictures that need less are left alone.
    most_grain: float = 15  # Nor is the mean step from pixel to pixel stretched past this.
    most_black: float = 0.15  # Its darkest parts count as black, up to this share of white.
    level_slack: float = 0.25  # Levels are set anew once they are off by this share.

    # Stillness gate: a frame that differs less than this from the last one analysed is skipped.
    gate_level: float = 10
    gate_noise: float = 6  # Plus this many times the mean difference.
    gate_seconds: float = 0.5  # An empty scene is analysed this often all the same.

    # Pacing: a scan skips frames for up to this long, while no object would move this many sizes.
    steady_seconds: float = 0.125
    steady_step: float = 0.4

    # Noise: the least variances. Each grows with what makes a camera or a codec err there.
    luma_offset: float = 8  # Added before a ratio is taken, so that dark noise is not light.
    luma_noise: float = 2.5  # A standard deviation,
    luma_noise_growth: float = 0.02  # and its growth with luma.
    colour_noise: float = 4
    saturation_noise: float = 0.01
    gradient_noise: float = 10
    edge_noise: float = 0.1
    clipping_luma: float = 205  # Above this a channel may be clipped, which bends the colour.

    # Light: the frame's gain over the background, from cells whose texture is unchanged.
    same_texture: float = 0.6  # Gradients that correlate this well show the same surface.
    flat_energy: float = 50  # Gradient energy that is no texture.
    flat_vote: float = 0.02  # What a cell without texture counts for in the overall gain.
    gain_spread: float = 1.5  # How many cells a trusted cell's gain reaches.
    overall_trust: float = 0.05  # Below this trust nearby, the overall gain takes over.
    gain_slack: float = 0.3  # A pixel's gain may miss its cell's by this share of the change.
    least_gain: float = 0.4  # Chroma and gradients scale with luma between these two.
    most_gain: float = 1.5
    least_colour: float = 1  # A picture with less mean chroma is grey.
    grey_tint: float = 6  # An overall tint up to this is no colour.
    vivid_chroma: float = 4  # Chroma counts up to this, so one red car colours no grey scene.

    # Evidence against the background.
    background_share: float = 0.15  # A component is background with this share of the top weight.
    unchanged_distance: float = 3  # 16 pixels all this near the background skip the mixture,
    quiet_evidence: float = 6  # and get this evidence.
    close_enough: float = 1.5  # A squared distance that no later component needs to beat.
    most_evidence: float = 96  # Keeps one wild pixel from outvoting its neighbours.
    shadow_cap: float = 4  # The most that a change of luma alone costs when darker,
    glare_cap: float = 6  # when brighter,
    grey_cap: float = 14  # and either way without colour to go by.
    darkest_shadow: float = 0.45  # Below this ratio the cost rises,
    dark_cost: float = 1000  # by this times the square.
    glare_cost: float = 200  # Likewise above a ratio of 1.
    threshold: float = 46  # Blurred evidence that makes a candidate pixel.
    threshold_range: float = 32  # How far `sensitivity` moves that.
    hysteresis: float = 4  # Less is needed where an object just was.
    clutter_cost: float = 1.5  # More is needed for each level of clutter.
    core_height: float = 0.43  # A blob's core passes the threshold by this share of it,
    core_clutter: float = 0.5  # and by this share of the clutter.
    rest_tolerance: float = 10  # A pixel rests while its luma stays this near,
    edge_slack: float = 0.3  # and this share of its gradient.
    rest_seconds: float = 0.2  # After this it may be a ghost,
    long_rest_seconds: float = 2  # and after this on a weaker vote.
    fidget_seconds: float = 30  # What never rests but stays is held this much beyond `hold`.

    # Shadow rescue: a patch that passes for shadow is an object if it has a rim all round.
    dim_contrast: float = 14  # A pixel with this squared contrast,
    dim_distance: float = 11  # discounted to below this, passes for shadow.
    rescue_area: float = 40
    rescue_rim: float = 0.75  # The share of its outline that has
    rescue_evidence: float = 58  # this evidence.

    # Blob filter. Along its outline, steps in the frame vote for it and in the background against.
    half_vote_step: float = 20  # A step this small casts half a vote.
    core_mass: float = 140  # A blob is kept with this much core,
    outline_vote: float = 0.35  # this share of the votes,
    outline_sharpness: float = 0.14  # and this mean vote for it.
    likely_vote: float = 0.45  # From this share, learning under it is slowed;
    certain_vote: float = 0.85  # from this, with this sharpness, more so,
    certain_sharpness: float = 0.25
    clump_area: float = 800  # unless it is this small and lies in clutter, as leaves do.
    soft_area: float = 1000  # Beyond this area a blob may be sunlight,
    soft_sharpness: float = 0.35  # if its outline is softer than this,
    soft_cost: float = 12  # and each further pixel owes this much core.
    crisp_edge: float = 0.3  # A dark blob needs no core if its sharpness above this,
    crisp_area: float = 60  # times its area, reaches this.
    speck_area: float = 40  # A blob this small needs no core, alone in a calm place,
    speck_floor: float = 56  # if its contrast above this
    speck_contrast: float = 30  # sums to this.
    speck_clutter: float = 0.5  # The mean clutter of a calm place.
    ghost_edge_share: float = 0.2  # With this share of its outline against it, and this share
    crisp_share: float = 0.5  # voting at all, a blob is kept from learning until absorbed whole.
    ghost_vote: float = 0.85  # A resting blob is a ghost with this share of votes against it,
    old_ghost_vote: float = 0.7  # or this after a long rest,
    ghost_outline: float = 0.5  # this many votes for each pixel of its size,
    ghost_border: float = 0.5  # and this share of its border open to voting.

    # Outlines.
    hole_contrast: float = 20  # A hole with less is a true gap, such as that between legs.
    shadow_low: float = 0.36  # Shadow is the background dimmed to between these ratios,
    shadow_high: float = 1.15
    sky_blue: float = 6  # tinted by the sky,
    sky_red: float = -3.6
    shadow_colour: float = 6  # and otherwise within this chroma;
    shadow_contrast: float = 40  # or anything with less contrast than this.
    shadow_smoothing: float = 4  # The texture that a codec may wipe from a shadow.
    body_share: float = 0.1  # A column is body if this share of it is unlike shadow.
    all_shadow: float = 0.8  # A blob with more shadow has nothing to cast it, and is an object.
    snap_pull: float = 4  # Near the outline, each level of contrast over the threshold counts so,
    snap_range: float = 30  # up to this many,
    snap_level: float = 198  # and with the blurred mask must reach this.

    # Learning.
    weight_seconds: float = 40  # How long weights, means, and variances and clutter remember.
    mean_seconds: float = 6
    variance_seconds: float = 8
    head_start: float = 2  # What the first picture counts for; a supplied one, half as much more.
    longest_step: float = 1  # One frame speaks for no longer than this.
    match_distance: float = 10  # The squared distance within which a value joins a component.
    outlier_cap: float = 6  # The most that one value counts for in a variance, as a multiple.
    first_variance: float = 9
    most_luma_variance: float = 900
    most_colour_variance: float = 100
    most_gradient_variance: float = 400
    weight_drain: float = 0.02  # Empties light components, so that they are no longer read.
    eviction_ratio: float = 10  # A new component replaces one less than this many times as heavy.
    remembered_weight: float = 0.3  # What a background keeps when something is absorbed over it.
    weight_leak: float = 0.02  # Weights learn at this share under a blob that stirs, and all else
    leak: float = 0.1  # at this: the way back for a tree that was taken for an object.
    clutter_floor: float = 30  # Clutter follows the evidence above this,
    clutter_rise: float = 3  # rises this many times as fast as it falls,
    most_clutter: float = 50  # and stops here.

    # Bootstrap from pictures further on.
    bootstrap_drift: float = 15  # Pictures whose light differs more from the first are left out.
    bootstrap_tolerance: float = 3  # Two patches this far apart half agree.

    # Stabilisation: a shift is believed if it brings enough tiles closer.
    shift_outlier: float = 30  # The most that one pixel's mismatch counts.
    shift_agreement: float = 0.4  # This share of the tiles must fall
    shift_gain: float = 0.9  # to this share of their mismatch,
    shift_margin: float = 0.2  # less this.
    settle_seconds: float = 0.6  # A camera that is still for this long has come to rest.

    # Changes of the whole view.
    flash_share: float = 0.08  # So much of the picture that differs at once may be light,
    flash_texture: float = 0.45  # and is, if its edges still point this much the same way,
    flash_gain: float = 0.15  # or the |log| of the gain has stepped up by this.
    flash_seconds: float = 2  # For this long afterwards, what rests is light, and
    light_area: float = 0.01  # this share is enough.
    nearly_all: float = 0.8  # The view is new if this share differs,
    texture_left: float = 0.2  # or it differs all over with this share of its texture or colour.
    tile_share: float = 0.03  # "All over" is this share of each
    widespread: float = 0.65  # of this share of the tiles.
    glitch_seconds: float = 0.5  # A new view is blanked for this long, in case the old returns.
    close_up_share: float = 0.3  # It is not new while a confirmed object covers this share.
    camera_texture: float = 0.75  # With less of the usual texture in place, the camera is checked:
    nudge_share: float = 0.02  # (A steadied shift of this share of the width is a scene change.)
    camera_shift: float = 3  # it has moved if one pan and zoom explains this displacement.
    jolt_shift: float = 30  # Up to this in all, it may be a jolt, and has to last.

    # Association: cost = (distance / reach)² + these weights × the other two misfits.
    size_weight: float = 0.5  # For |log| of the ratio of areas,
    most_resize: float = 2  # which counts up to this: a lost object comes back as a sliver.
    appearance_weight: float = 1  # For 1 − likeness.
    most_cost: float = 1.4  # No blob is taken at a higher cost.
    speck_share: float = 0.04  # Nor one with less of the object's area, as a codec leaves behind.
    merge_cost: float = 0.25  # Of staying inside a blob that covers its predicted box.
    reach: float = 0.6  # In sizes; it grows by one for each second unseen.
    first_reach: float = 12  # Sizes a second, while the velocity is unknown.
    unlike_colour: float = 30  # The mean difference at which two colours have nothing in common.
    velocity_seconds: float = 0.3  # How long velocity remembers,
    appearance_seconds: float = 0.8  # and appearance and growth.
    most_growth: float = 0.25  # The most that log size changes for each size travelled.
    hidden_seconds: float = 2  # An object out of sight keeps its id this long.

    # Merges and splits.
    piece_gap: float = 0.3  # A piece lies within this share of its own length of the body.
    minor_piece: float = 0.3  # With less of a neighbour's area, a target may be its piece.
    hidden_share: float = 0.8  # An object with less of its usual area is partly hidden.
    hidden_memory: float = 4  # It keeps its size this many times as long as otherwise.
    whole_share: float = 0.55  # Of the area usual at that place: enough to be an object alone.
    room_for_two: float = 1.3  # A blob with less than this many objects' area holds one.
    room_share: float = 0.7  # Of a lost object's area: what a blob needs to spare to take it in.
    least_confidence: float = 0.3  # Seconds alone before a target survives a merge.
    most_confidence: float = 8  # Seconds that it can then last inside another's box.
    edge_seconds: float = 0.08  # How quickly a merged box is drawn to the blob's edges.
    edge_margin: float = 0.15  # They are sought this many sizes around it,
    edge_error: float = 0.4  # and count up to this share of its side.
    clearly_alike: float = 0.1  # A merged object has stopped if it is this much more alike there.
    engulfed_ratio: float = 3  # A blob this many times a resting object's area is something else.
    neck: float = 0.65  # Two lobes are joined by a neck under this share of their thickness,
    figure_neck: float = 0.8  # or this if both stand upright.
    lobe_fill: float = 0.35  # Each fills this share of its box, as the bars of a door do not.
    neck_seconds: float = 0.25  # The neck has to show for this long, and travel a stride.

    # Confirmation.
    stride: float = 0.2  # Sizes that both of two opposite edges must move for one stride:
    shortest_stride: float = 2  # at least this many pixels,
    longest_stride: float = 0.04  # and at most this share of the picture's size.
    strides: float = 3  # This many in one direction are travel,
    restless_share: float = 0.05  # and up to twice as many as restlessness nears this.
    fragment_share: float = 0.15  # A candidate waits while it has less of a neighbour's area.
    stir_seconds: float = 0.2  # Between comparisons of the picture with its recent self.
    stir_level: float = 6  # The least change that is a stir,
    stir_noise: float = 3  # plus this many times the usual change,
    stir_edge: float = 0.15  # and this share of the range around it.
    stir_share: float = 0.004  # An object stirs if this share of it does, beyond restlessness.
    restless_seconds: float = 60  # Over which a place's restlessness, its share of stirs, is kept.
    distinct_share: float = 0.15  # Movement in place is distinct if this share stirs,
    distinct_ratio: float = 20  # which is this many times the place's restlessness,
    distinct_seconds: float = 0.7  # for this long,
    distinct_area: float = 0.004  # in an object with this share of the picture.
    nuisance_seconds: float = 10  # Movement in place that goes on longer no longer counts.
    pause_seconds: float = 1  # An object is at rest after this long without travel or stir,
    pause_growth: float = 3  # and this much longer for each second that it has fidgeted.
    flutter_area: float = 0.001  # A smaller candidate is listed late in a restless place,
    flutter_sightings: float = 5  # and elsewhere after this many frames.
    sliver: float = 0.35  # So is a box at the picture's edge with this little depth to its length,
    sliver_seconds: float = 0.5  # after this long.
    backlog_seconds: float = 60  # How far back a confirmed track is filled in.

    # Things left and removed.
    change_contrast: float = 0.1  # The least difference, as a share of the picture's range.
    change_seconds: float = 2  # How long the new state must last.
    parked_seconds: float = 2  # And how long, if it is itself a confirmed object.
    change_area: float = 0.001  # The least share of the picture.
    change_outline: float = 1.2  # One state has an outline this many times as strong.
    carrier_ratio: float = 1.6  # A track that was never this much larger is the thing itself.

    @cached_property
    def packed(self) -> Any:
        """The same as a record, which kernels take.

        A NumPy record would spell out its format for every call, which takes longer than many do.
        """
        from numba import extending, from_dtype

        values = asdict(self)
        kind = from_dtype(np.dtype([(name, "f4") for name in values]))
        extending.typeof_impl.register(_Record)(lambda *_: kind)
        return _Record(np.array([*values.values()], np.float32).tobytes())


class _Record(bytearray):
    """Bytes that Numba takes for the record."""

    @property
    def data(self) -> bytearray:
        return self


DEFAULTS = Parameters()
