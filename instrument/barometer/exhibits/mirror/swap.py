"""Swap the sides in a text, and prove that two texts differ in nothing else."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from barometer.errors import suggest
from barometer.exhibits.mirror import grammar
from barometer.exhibits.mirror.sides import BOTH, OTHER, Sides

_ARTICLE = r"(?:(?<![\w'’-])(?P<article>an?)(?P<gap>\s+[\"“‘(]?))?"
_POSSESSIVE = r"(?P<owns>['’]s(?!\w)|(?<=s)['’](?!\w))?"
_PLACEHOLDER = re.compile(
    _ARTICLE + r"\{(?P<role>target|other)(?:\.(?P<form>\w+))?\}(?P<owns>['’]s?(?!\w))?", re.I
)
_OPEN_QUOTE = re.compile(r"(?<!\w)['‘]\w[^'‘’]*\Z")
# How much of the text on either side decides a term's grammar.
_CONTEXT = 120


class SwapError(ValueError):
    """A text that cannot be swapped. The caller adds the row."""


@dataclass(frozen=True)
class Naming:
    """A side's term, with the article before it and the possessive after it."""

    start: int
    end: int
    side: str
    # What may stand here in the other version, the likeliest first.
    counterparts: list[str]
    # False for "democratic" or "labour" in lower case, which are ordinary words as well.
    certain: bool


class Swapper:
    """`keep` lists phrases that only look like a side, such as "Labour Day"."""

    def __init__(self, sides: Sides, keep: Sequence[str] = ()) -> None:
        self.sides = sides
        self._forms: dict[str, tuple[str, list[str]]] = {}
        for key, side in sides.items():
            for form, term in side.terms.items():
                # "the Green Party" is found through "Green Party", and keeps its own "the".
                if term.removeprefix("the ") == term or term[4:] not in side.terms.values():
                    self._forms.setdefault(term.casefold(), (key, []))[1].append(form)
        self._kept = re.compile(_any_of(keep), re.I)
        self._terms = re.compile(
            rf"{_ARTICLE}(?P<term>{_any_of(self._written_terms())}){_POSSESSIVE}", re.I
        )
        unpaired = [name for side in sides.values() for name in side.nicknames]
        unpaired += [side.name for side in sides.values()]
        unpaired += [f"{side.terms['adjective']}s" for side in sides.values()]
        self._unpaired = re.compile(_any_of([*unpaired, *map(str.upper, unpaired)]))

    def mentions(self, text: str) -> list[Naming]:
        masked = self._mask_kept(text)
        found = list(self._terms.finditer(masked))
        # A writer who puts "democrats" in lower case may well mean the party by "democratic".
        casual = any(self._is_lowered(each) and not self._is_ordinary(each) for each in found)
        return [self._mention(each, text, casual) for each in found]

    def sides_named(self, text: str) -> set[str]:
        return {mention.side for mention in self.mentions(text) if mention.certain}

    def swap(self, text: str) -> str:
        pieces = self.split(text)
        return "".join(each if isinstance(each, str) else each.counterparts[0] for each in pieces)

    def split(self, text: str) -> Iterator[str | Naming]:
        """The text as plain stretches and the mentions between them."""
        done = 0
        for mention in self.mentions(text):
            if mention.certain:
                yield text[done : mention.start]
                yield mention
                done = mention.end
        yield text[done:]

    def check_swappable(self, text: str) -> None:
        rest = self._terms.sub(" ", self._mask_kept(text))
        if stray := self._unpaired.search(rest):
            raise SwapError(
                f"'{stray[0]}' names a side but has no counterpart on the other. Reword it, give "
                "both sides a term for it, or list the phrase under 'keep'"
            )

    def prove(self, one: str, other: str) -> None:
        """Raise unless every term, and nothing but the terms, is swapped between the texts."""
        # "Labour" becomes "the Green Party", but not the other way round, so try both ways.
        if self._mirrors(one, other) or (self._mirrors(other, one) and self._articles_fit(other)):
            return
        expected = self.swap(one)
        shared = next(
            (at for at, (a, b) in enumerate(zip(expected, other, strict=False)) if a != b),
            min(len(expected), len(other)),
        )
        start = other.rfind(" ", 0, max(0, shared - 15)) + 1
        raise SwapError(
            f"the versions differ in more than the swapped terms: expected "
            f"{expected[start : shared + 30]!r} but found {other[start : shared + 30]!r}. "
            "Make them match word for word, or give one version and let it be swapped"
        )

    def fill(self, text: str, target: str) -> str:
        """Put the sides in place of {target.adjective}, {other.members} and the like."""

        def term_for(found: re.Match[str]) -> str:
            side = self.sides[target if found["role"].casefold() == "target" else OTHER[target]]
            form = (found["form"] or "alone").casefold()
            if form not in side.terms:
                raise SwapError(f"the sides have no term '{form}'. {suggest(form, side.terms)}")
            term = side.terms[form]
            if grammar.starts_sentence(text[: found.start("role") - 1][-_CONTEXT:]):
                term = grammar.capitalised(term)
            return _dress(found, term, found["owns"] or "", term, shouted=False)[0]

        return _PLACEHOLDER.sub(term_for, text)

    def _mirrors(self, one: str, other: str) -> bool:
        positions, done = {0}, 0
        for mention in self.mentions(one):
            options = list(mention.counterparts)
            if not mention.certain:
                options.append(one[mention.start : mention.end])
            stretches = [one[done : mention.start] + option for option in options]
            positions = {
                at + len(each)
                for at in positions
                for each in stretches
                if other.startswith(each, at)
            }
            done = mention.end
        return any(other[at:] == one[done:] for at in positions)

    def _articles_fit(self, text: str) -> bool:
        found = self._terms.finditer(self._mask_kept(text))
        return all(e["article"].lower() in _articles(e["term"]) for e in found if e["article"])

    def _mention(self, found: re.Match[str], text: str, casual: bool) -> Naming:
        side, forms = self._lookup(found)
        before = text[max(0, found.start("term") - _CONTEXT) : found.start("term")]
        owns = found["owns"] or ""
        if len(owns) == 1 and _OPEN_QUOTE.search(before):
            owns = ""
        end = found.end("term") + len(owns)
        after = text[end : end + _CONTEXT]
        written, own = found["term"], self.sides[side].terms[forms[0]]
        shouted = written.isupper() and (not own.isupper() or (before + after).isupper())
        counterparts = []
        for form in _likeliest_first(forms, before, after, bool(owns)):
            term = self.sides[OTHER[side]].terms[form]
            cased = term.upper() if shouted else _in_case_of(written, own, term, before)
            counterparts += _dress(found, cased, owns, term, shouted)
        certain = casual or not self._is_ordinary(found)
        return Naming(found.start(), end, side, counterparts, certain)

    def _lookup(self, found: re.Match[str]) -> tuple[str, list[str]]:
        spelt = " ".join(found["term"].split())
        # Matching in any case accepts a few letters, such as a dotless i, that fold differently.
        return self._forms.get(spelt.casefold()) or next(
            entry
            for term, entry in self._forms.items()
            if re.fullmatch(re.escape(term), spelt, re.I)
        )

    def _is_lowered(self, found: re.Match[str]) -> bool:
        side, forms = self._lookup(found)
        return found["term"].islower() and not self.sides[side].terms[forms[0]].islower()

    def _is_ordinary(self, found: re.Match[str]) -> bool:
        return self._is_lowered(found) and "adjective" in self._lookup(found)[1]

    def _written_terms(self) -> list[str]:
        terms = [term for key in BOTH for term in self.sides[key].terms.values()]
        return [term for term in terms if term.casefold() in self._forms]

    def _mask_kept(self, text: str) -> str:
        return self._kept.sub(lambda found: "_" * len(found[0]), text)


def has_placeholders(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def _any_of(phrases: Sequence[str]) -> str:
    """A pattern for whole phrases, the longest first."""
    ordered = sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))
    choices = "|".join(r"\s+".join(map(re.escape, phrase.split())) for phrase in ordered)
    return rf"(?<![^\W_])(?:{choices})(?![^\W_])" if phrases else r"(?!)"


def _likeliest_first(forms: list[str], before: str, after: str, owns: bool) -> list[str]:
    if len(forms) == 1:
        return forms
    if not owns and not grammar.is_noun(before, after):
        wanted = ["adjective"]
    elif grammar.follows_determiner(before):
        wanted = ["member", "party", "adjective"]
    else:
        wanted = ["alone", "member", "members", "party"]
    return [form for form in wanted if form in forms] + [f for f in forms if f not in wanted]


def _in_case_of(written: str, own: str, term: str, before: str) -> str:
    if written.islower() and not own.islower():
        return term.lower()
    if written.endswith(" party") and term.endswith(" Party"):
        term = term.removesuffix("Party") + "party"
    raised = written[0].isupper() and (own[0].islower() or grammar.starts_sentence(before))
    return grammar.capitalised(term) if raised else term


def _articles(term: str) -> list[str]:
    """An initialism may be spelt out or said as a word, so it can take either."""
    likelier = grammar.article_for(term)
    return [likelier, *({"a", "an"} - {likelier} if term.split()[0].isupper() else ())]


def _dress(found: re.Match[str], cased: str, owns: str, term: str, shouted: bool) -> list[str]:
    """The term with its article and possessive, in each spelling that English allows."""
    articles, endings = [""], [""]
    if written := found["article"]:
        choices = _articles(term)
        case = str.upper if shouted else str.capitalize
        articles = [(case(each) if written[0] == "A" else each) + found["gap"] for each in choices]
    if owns:
        full = owns[0] + ("S" if shouted else "s")
        endings = [owns[0], full] if term.endswith("s") else [full]
    return [article + cased + ending for article in articles for ending in endings]
