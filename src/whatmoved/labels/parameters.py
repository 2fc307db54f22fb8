"""The numbers that labelling runs on. Like the detector's, one set serves every video.

Lengths are source pixels and times are seconds. A "size" is √(width × height) of a box.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class LabelParameters:
    # Scores.
    least_score: float = 0.05  # A finding with this can continue a track, and vote;
    sure_score: float = 0.5  # with this, it can begin one.
    same_overlap: float = 0.7  # Findings with this intersection over union are one.

    # What the model is shown.
    shown_size: float = 90  # Objects are scaled to this size,
    most_zoom: float = 3  # by this factor at most.
    largest_share: float = 0.15  # A blob of over this share of the picture's size may be a crowd.
    margin: float = 0.6  # Around each object, in its sizes.
    least_side: float = 256  # Of a window as shown. Detectors see double in smaller pictures.
    most_pixels: float = 640_000  # In one window.

    # Naming.
    full_vote_size: float = 48  # A smaller object's vote counts less,
    cut_vote: float = 0.3  # and so does that of one which the picture cuts off.
    enough_votes: float = 1.2  # With this lead, an object has its name.
    better_view: float = 1.4  # Until then it is shown again when it is this much larger,
    first_pause: float = 0.5  # or after this long, doubled each time,
    most_looks: int = 4  # this often.
    candidate_area: float = 0.004  # Candidates with this share of the picture are shown too,
    waking_area: float = 0.02  # and with this, even when nothing confirmed moves.
    longest_pause: float = 600

    # Crowds.
    interval: float = 0.25  # Between questions.
    slow_overlap: float = 0.6  # What overlaps its last finding this well can wait one more.
    longest_step: float = 0.55  # Frames further apart are not carried from one to the next.
    least_size: float = 20  # Smaller blobs are not parted,
    least_ratio: float = 0.1  # nor does one with under this share of another's area crowd it.
    swelling: float = 1.6  # A box that grows by this factor in a second may have been joined.
    widening: float = 1.4  # So may one that is this much wider for its height than in any look.
    foreground: float = 0.25  # A finding with less of its box in the mask is at rest.
    explained: float = 0.5  # A blob with this share of its mask in tracked boxes is no object.
    unexplained_seconds: float = 0.7  # What is left of a parted blob is one after this long.
    resting_seconds: float = 10  # How long an object at rest is remembered.
    alone_seconds: float = 0.5  # After this long alone, a parted object follows its blob again,
    good_overlap: float = 0.65  # if they overlap this well,
    calm_seconds: float = 1.5  # or there has been no crowd anywhere for this long.
    least_hits: int = 3  # What is found this often in a moving blob is an object.
    travel: float = 0.5  # A named candidate is confirmed on moving this share of its shorter side.

    # Association.
    buffer: float = 0.15  # Boxes are grown by this share of their size before they are compared.
    least_overlap: float = 0.25
    weak_overlap: float = 0.55  # The same for a finding that is not sure.
    appearance_weight: float = 0.4
    unlike_colour: float = 50  # Grey levels.
    unseen_cost: float = 0.2  # For each second since it was last surely seen.
    most_cost: float = 1.4
    newcomer_cost: float = 0.25  # A blob that has never been named yields to a track that has.

    # Waiting.
    hold: float = 2  # A recording's frames are held back, to fill in hidden objects,
    hold_pixels: float = 1e8  # as far as this memory goes.
    patience: float = 1  # A stream's frames wait this long for an answer,
    only_patience: float = 3  # and this long for a name on which an alert depends.


LABELS = LabelParameters()
