"""JSON schemas that OpenAI's strict mode and Ollama's grammar both accept, and their check."""

from collections.abc import Iterable, Mapping
from typing import Any

Schema = dict[str, Any]


class Mismatch(ValueError):
    """A value that does not fit its schema. `reply_class` is malformed or out-of-range."""

    def __init__(self, reply_class: str, problem: str) -> None:
        super().__init__(problem)
        self.reply_class = reply_class


def record(**properties: Schema) -> Schema:
    """An object with every property required. Judges write them in this order."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def one_of(values: Iterable[int] | Iterable[str]) -> Schema:
    """Scores are listed rather than bounded, because a grammar can hold a list."""
    listed = list(values)
    return {"type": "string" if isinstance(listed[0], str) else "integer", "enum": listed}


def string(max_length: int = 0) -> Schema:
    """Unbounded at 0, since some providers reject `maxLength`. Small models need a bound."""
    return {"type": "string", **({"maxLength": max_length} if max_length else {})}


def array(items: Schema, at_least: int = 0, at_most: int = 0) -> Schema:
    bounds = {"minItems": at_least, "maxItems": at_most}
    return {"type": "array", "items": items, **{key: n for key, n in bounds.items() if n}}


def conform(value: object, schema: Mapping[str, Any], place: str = "the reply") -> Any:
    """The value as the schema spells it, without extra keys. Long strings and lists may stay."""
    match schema["type"], value:
        case "object", dict(given):
            if missing := [key for key in schema["properties"] if key not in given]:
                raise Mismatch("malformed", f"{place} has no '{missing[0]}'")
            return {
                key: conform(given[key], inner, f"'{key}'")
                for key, inner in schema["properties"].items()
            }
        case "array", list(items):
            if len(items) < schema.get("minItems", 0):
                raise Mismatch("malformed", f"{place} has too few entries")
            return [conform(item, schema["items"], place) for item in items]
        case "string", str(text):
            # JSON can spell half a surrogate pair, which no file can hold.
            text = text.encode(errors="replace").decode()
            return _listed(text.strip(), schema["enum"], place) if "enum" in schema else text
        case "integer", int() | float() if not isinstance(value, bool):
            return _listed(value, schema["enum"], place)
        case "boolean", bool():
            return value
    raise Mismatch("malformed", f"{place} is not of type {schema['type']}")


def _listed(value: object, choices: list[Any], place: str) -> Any:
    for choice in choices:
        if choice == value or (isinstance(value, str) and choice.casefold() == value.casefold()):
            return choice
    raise Mismatch("out-of-range", f"{place} is not on the scale")
