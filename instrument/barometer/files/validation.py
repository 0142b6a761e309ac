"""The one place where pydantic checks a value, whether a user wrote it or we stored it."""

from functools import cache
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    Strict,
    StrictStr,
    TypeAdapter,
    ValidationError,
)

from barometer.files.text import trim

AnyText = Annotated[StrictStr, AfterValidator(trim)]
Text = Annotated[AnyText, Field(min_length=1)]
# One text stands for a list of one.
Texts = Annotated[list[Text], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Flag = Annotated[bool, Strict()]
Table = Annotated[dict[str, Any], Strict()]
Tables = Annotated[list[Table], Strict()]


class Invalid(ValueError):
    """The first problem that pydantic found, for the caller to put into its own words."""

    def __init__(self, place: str, problem: str) -> None:
        super().__init__(f"{place}: {problem}")
        self.place, self.problem = place, problem


def validate(kind: Any, value: object) -> Any:
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise Invalid(".".join(map(str, first["loc"])), first["msg"]) from error


@cache
def number(low: float, high: float) -> Any:
    return Annotated[float, Strict(), Field(ge=low, le=high, allow_inf_nan=False)]


@cache
def whole_number(low: int, high: int) -> Any:
    """It may be written as 3.0, but not as "3" or true."""
    whole = BeforeValidator(lambda v: int(v) if isinstance(v, float) and v.is_integer() else v)
    return Annotated[int, Strict(), Field(ge=low, le=high), whole]


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
