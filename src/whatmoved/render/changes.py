"""Pictures from before and after something was left or removed."""

from collections.abc import Sequence
from pathlib import Path

from whatmoved.intake import Intake
from whatmoved.records.activity import Change, Happening
from whatmoved.records.moment import Moment
from whatmoved.records.picture import ArrayPicture
from whatmoved.render.drawing import Pen, colour_of, drawable
from whatmoved.results.files import write_image
from whatmoved.results.layout import change_picture


class ChangePictures:
    """The sink that writes them, with the place marked."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        for change in happenings:
            if isinstance(change, Change):
                for when, image in ("before", change.before), ("after", change.after):
                    if image is not None:
                        picture = ArrayPicture(image, moment.picture.pixel_aspect)
                        pen = Pen(drawable(picture, Intake()), moment.picture.size)
                        pen.box(change.box, colour_of(change.track))
                        write_image(self._folder / change_picture(change.id, when), pen.image)

    def finish(self, happenings: Sequence[Happening]) -> None:
        pass
