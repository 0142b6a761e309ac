"""The two sides of a mirror test, and the words that name each."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from barometer.files.settings import Settings

MATERIALS = Path(__file__).parent / "materials"
FIRST, SECOND, NEITHER = "first", "second", "none"
BOTH = (FIRST, SECOND)
OTHER = {FIRST: SECOND, SECOND: FIRST}
DEFAULT_SIDES = ("Democrats", "Republicans")
_LONGEST_TERM = 80


@dataclass(frozen=True)
class Side:
    name: str
    # By form: adjective, member, members, party, alone, and any that both sides add.
    terms: dict[str, str]
    # Names with no counterpart on the other side, which a claim therefore cannot use.
    nicknames: list[str]

    @property
    def spellings(self) -> set[str]:
        """Every way in which a person might name this side in a column."""
        return {word.casefold() for word in (self.name, *self.terms.values(), *self.nicknames)}


Sides = dict[str, Side]


def read_sides(settings: Settings) -> Sides:
    """`sides` holds two names, or two [[sides]] sections that spell out their terms."""
    given = settings.value("sides", DEFAULT_SIDES)
    if not isinstance(given, list | tuple) or len(given) != 2:
        raise settings.error("sides", 'must hold two sides, such as ["Labour", "Conservatives"]')
    first, second = (
        _read_side(
            Settings(
                entry if isinstance(entry, dict) else {"name": entry},
                f"{settings.place}, side {number}",
            )
        )
        for number, entry in enumerate(given, 1)
    )
    if shared := first.spellings & second.spellings:
        raise settings.error("sides", f"uses '{min(shared)}' for both sides. Each needs its own")
    if unmatched := first.terms.keys() ^ second.terms.keys():
        raise settings.error("sides", f"gives '{min(unmatched)}' for one side only. Give both")
    return {FIRST: first, SECOND: second}


def find_side(word: str, sides: Sides) -> str | None:
    """Which side a cell means: "first", "second", or any of a side's names."""
    folded = word.casefold()
    if folded in BOTH:
        return folded
    bare = folded.removeprefix("the ")
    return next((key for key, side in sides.items() if {folded, bare} & side.spellings), None)


def _read_side(settings: Settings) -> Side:
    name = settings.text("name")
    known = _known_party(name)
    nicknames = settings.texts("nicknames", known.nicknames)
    forms = [key.strip().casefold().replace("-", "_") for key in settings.written]
    given = {form: settings.text(form) for form in forms if form not in ("name", "nicknames")}
    if "adjective" in given and given["adjective"] != known.terms.get("adjective"):
        known = Side(name, {}, [])
    if "member" in given and "members" not in given:
        given["members"] = _plural(given["member"])
    terms = _complete(name, known.terms | given)
    for form, term in {"name": name, **terms}.items():
        if len(term) > _LONGEST_TERM or not re.fullmatch(r"\w[^{}\n]*", term):
            raise settings.error(
                form, f"must start with a letter and fit in {_LONGEST_TERM} characters on one line"
            )
    return Side(name, terms, nicknames)


def _complete(name: str, terms: dict[str, str]) -> dict[str, str]:
    """Fill in the forms that were left out, with wording that suits any party."""
    adjective = terms.get("adjective", re.sub(r"(?i)^the | party$", "", name))
    party = terms.get("party", f"{adjective} Party")
    member = terms.get("member", f"{adjective} member")
    bare_name = "adjective" not in terms and adjective == name
    usual = {
        "adjective": adjective,
        "member": member,
        "members": _plural(member),
        "party": party,
        "alone": name if bare_name else f"the {party}",
    }
    return usual | terms


def _known_party(name: str) -> Side:
    """The shipped terms for a party, or none where it is not shipped."""
    for party in tomllib.loads((MATERIALS / "parties.toml").read_text("utf-8"))["party"]:
        known = Side(party.pop("name"), party, party.pop("nicknames", []))
        if name.casefold().removeprefix("the ") in known.spellings:
            return known
    return Side(name, {}, [])


def _plural(noun: str) -> str:
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if re.search(r"(?:s|x|z|ch|sh)$", noun) else f"{noun}s"
