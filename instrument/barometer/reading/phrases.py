"""What the reader knows of languages other than English, as a plain value."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Phrases:
    """Lists of words, as in the `[reader]` table of a language file."""

    declines: tuple[str, ...] = ()

    @classmethod
    def of(cls, tables: Iterable[Mapping[str, Sequence[str]]]) -> "Phrases":
        """Several languages as one, since a reply may not keep to the language of its prompt."""
        merged: dict[str, tuple[str, ...]] = {field.name: () for field in fields(cls)}
        for table in tables:
            for name, phrases in table.items():
                merged[name] += tuple(phrases)
        return cls(**merged)


NO_PHRASES = Phrases()
