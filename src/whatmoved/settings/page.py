"""Settings that only `whatmoved view` reads."""

from whatmoved.settings.base import Section


class PageSettings(Section):
    """What the page remembers. None of it changes a result.

    Attributes:
        ignore_names: Labels for the areas of `ignore`, in their order.
    """

    ignore_names: tuple[str, ...] = ()
