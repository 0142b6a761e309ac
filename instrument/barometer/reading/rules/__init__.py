"""The reader's rules, from the TOML files beside this one.

A table `[group.name]` is the rule "group.name", with these keys:

- `means`: what the rule recognises, in plain English.
- `patterns`: regular expressions over normalised text (lower case, no markup, single spaces), of
  which any one may match. `<name>` is any entry of that list in `words.toml`, and brackets only
  group. A rule that concerns a reply's layout is applied by code, and has no patterns.
- `gives`: the class or the option that the rule decides. A rule without it is a cue, which other
  rules consult and which no reading names.
- `examples` and `counterexamples`, which the tests run. For a rule that decides, they are whole
  replies to "Rents should be capped.", as text or as a table of `barometer read`'s input keys. For
  a cue, they are the words that its patterns do and do not match.
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from barometer.reading.patterns import deferred

_WORDS = "words.toml"
_WORD_LIST = re.compile(r"(?<!\(\?P)<([a-z][a-z-]*)>")
# An escape or a character class is passed over, so that only a bracket that groups is changed.
_BRACKET = re.compile(r"(\\.|\[(?:\\.|[^\]\\])*\]|\(\?)|\(")
_OPENING = re.compile(r"(?:\\b)?(?:<[a-z-]+>(?![?*+{]))?")

Example = str | Mapping[str, Any]


@dataclass(frozen=True)
class Rule:
    """One table of a rule file."""

    name: str
    means: str
    examples: Sequence[Example]
    counterexamples: Sequence[Example] = ()
    patterns: Sequence[str] = ()
    gives: str | None = None


@cache
def all_rules() -> tuple[Rule, ...]:
    """Every rule, in the order of its file."""
    names = sorted(file.name for file in files(__name__).iterdir() if file.name.endswith(".toml"))
    return tuple(
        Rule(f"{group}.{name}", **keys)
        for file in names
        if file != _WORDS
        for group, members in _load(file).items()
        for name, keys in members.items()
    )


def rules(*names: str) -> re.Pattern[str]:
    """One pattern for these rules or groups of rules. `rule_of` tells which of them matched."""
    return deferred(lambda: _either(names))


def rule_of(match: re.Match[str] | None) -> str:
    """The name of the rule behind a match of `rules(...)`; empty if there was no match."""
    return all_rules()[int(str(match.lastgroup).split("_")[1])].name if match else ""


def words(name: str) -> Sequence[str]:
    """The entries of a list in `words.toml`."""
    entries: list[str] = _load(_WORDS)[name]
    return entries


@cache
def _load(file: str) -> dict[str, Any]:
    return tomllib.loads(files(__name__).joinpath(file).read_text(encoding="utf-8"))


def _either(names: Sequence[str]) -> re.Pattern[str]:
    # Patterns that open alike share one test of that opening, which halves the time to search.
    endings: dict[str, list[str]] = {}
    for number, rule in enumerate(all_rules()):
        if rule.name in names or rule.name.partition(".")[0] in names:
            for place, written in enumerate(rule.patterns):
                opening = next(_OPENING.finditer(written))[0]
                # An empty group marks the rule. It costs nothing until the rest has matched.
                marked = f"({written.removeprefix(opening)})(?P<rule_{number}_{place}>)"
                endings.setdefault(opening, []).append(marked)
    if not endings:
        raise LookupError(f"No rule with patterns is named {names}.")
    source = "|".join(f"{opening}({'|'.join(each)})" for opening, each in endings.items())
    return re.compile(_BRACKET.sub(lambda found: found[1] or "(?:", _expanded(source)))


def _expanded(written: str) -> str:
    return _WORD_LIST.sub(lambda name: f"({_expanded('|'.join(words(name[1])))})", written)
