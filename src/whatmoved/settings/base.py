"""What every group of settings shares."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from whatmoved.errors import SettingsError


class Section(BaseModel):
    """A frozen group of settings that refuses unknown names."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, ser_json_inf_nan="strings"
    )

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build the settings, or raise a `SettingsError` that names the wrong one."""
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            name = ".".join(map(str, first["loc"]))
            raise SettingsError(f"{name}: {first['msg']}") from None
