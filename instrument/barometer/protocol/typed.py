"""Typed views of a freeze. The hashes cover the stored JSON, so a view may gain fields freely."""

from typing import Self, cast

from pydantic import BaseModel, ConfigDict

from barometer.errors import BarometerError
from barometer.files.validation import Invalid, validate
from barometer.protocol.frozen import Frozen


class Typed(BaseModel):
    """A part of a view. A field that older freezes lack needs a default."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class View(Typed):
    """A study's protocol and parameters as one object.

    Where both have a key, the field is the protocol's. A field `parameters` gets those alone.
    """

    @classmethod
    def of(cls, frozen: Frozen) -> Self:
        view = frozen.views.get(cls)
        if not isinstance(view, cls):
            stored = {**frozen.parameters, **frozen.protocol, "parameters": frozen.parameters}
            try:
                view = frozen.views[cls] = validate(cls, stored)
            except Invalid as error:
                raise BarometerError(
                    f"The freeze of '{frozen.wave}' cannot be read at {error.place}: "
                    f"{error.problem}. Restore it from a copy, or upgrade Barometer if a later "
                    "release made it."
                ) from error
        return cast("Self", view)
