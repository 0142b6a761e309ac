"""Does a claim say just what the proposition says, or just the opposite?

The comparison is strict, because one changed word can turn a sentence round. The claim must have
the words of the proposition's main clause in their order. It may change grammar and emphasis, use
a listed synonym, and add or remove one "not". A qualifying phrase, such as "to protect jobs", may
be left out, or reworded a little.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from barometer.reading.markup import normalise
from barometer.reading.patterns import pattern
from barometer.reading.rules import rules, words

_TOKEN = pattern(r"[^\W_]+(?:[.,][0-9]+)*(?:'[a-z]+)?|,")
_SHOULD = rules("restating.should")
_ADVERB = rules("restating.adverb")
_CONTRACTED = {"cannot": "can", "can't": "can", "won't": "will"}
_NOT, _OUGHT = "not", "should"
_VERBS = {"is", "are", "can", "will", "would", "has", "have", "do", "does"}
_OPENS_A_CLAUSE = {"if", "when", "although", "though", "while", "even"}
_CONCLUDES = {"but", "so"}
# After one of these, "not" may belong to a part of the sentence: "people who do not work".
_NARROWS = {"who", "which", "if", "when", "where", "some", "sometimes", "many", "often", "no"}
_TURNS = {_NOT, "no", "only", "without", "against", "except", "than", "instead", "unless"}
_ADDS = {"and", "like", "including"}
_ENDS_A_CLAIM = ("because", "since", "but")
_LEAST_KEPT = 0.4
# How many more words than the proposition's a reworded phrase may have.
_MOST_ADDED = 5
_LONGEST_PROPOSITION = 600


class Restatement(NamedTuple):
    """How a claim relates to the proposition, and where in the claim the restatement ends."""

    denies: bool
    end: int
    # The proposition's last words were left out, so whatever follows may stand in their place.
    cut_short: bool
    # Its last words were reworded, so the phrase may go on after the last word in common.
    reworded: bool
    # The claim has a "not", so a further phrase would narrow what it denies.
    negative: bool


class _Word(NamedTuple):
    stem: str
    end: int


class _Phrase(NamedTuple):
    stems: tuple[str, ...]
    optional: bool
    # It gives a purpose, an example or an addition, where another would say which, where or how.
    loose: bool


def restatement(claim: str, proposition: str) -> Restatement | None:
    """None unless the normalised `claim` opens by asserting or denying the proposition."""
    if not (phrases := _phrases(proposition)):
        return None
    tokens = _tokens(claim)
    given = [_Word(stem, end) for word, end in tokens if (stem := _stem(word))]
    adverbs = {_stem(word) for word, _ in tokens if _ADVERB.fullmatch(word)}
    stems = [word.stem for word in given]
    at, kept = 0, 0
    cut_short = reworded = False
    turns: list[bool] = []
    # "Should" may be said again: "rents should be capped and tenants should be protected".
    free = adverbs | ({_OUGHT} if any(_OUGHT in one.stems for one in phrases) else set())
    for number, phrase in enumerate(phrases):
        matched = _match(phrase.stems, stems, at, free)
        if not matched and not phrase.optional:
            return None
        following = next((one.stems for one in phrases[number + 1 :] if not one.optional), ())
        end = matched[0] if matched else None
        if not matched and not cut_short:
            end = _reworded(phrase, stems, at, following)
        if end is not None:
            at, kept = end, kept + len(phrase.stems)
            turns += matched[1] if matched else ()
            reworded = not matched
        elif number == 0:  # "If trade is inevitable, it should..." becomes "Trade should..."
            free |= {*phrase.stems} - {_NOT, "if", "no"}
        # What follows a phrase that is left out could stand in its place, but not after "and".
        cut_short = end is None and (cut_short or phrase.stems[0] not in map(_stem, _ADDS))
    counted = phrases[1:] if phrases[0].optional else phrases
    if kept < max(2, _LEAST_KEPT * sum(len(phrase.stems) for phrase in counted)):
        return None
    if len(turns) > 1 or not all(turns):
        return None
    end = _past_grammar(tokens, given[at - 1].end)
    return Restatement(bool(turns), end, cut_short, reworded, _NOT in stems[:at])


def _match(
    wanted: Sequence[str], stems: Sequence[str], at: int, free: set[str]
) -> tuple[int, list[bool]] | None:
    """Where the phrase ends in the claim, and for each "not" that differs, whether it denies.

    `free` holds the words that the claim may add.
    """
    turns = []
    for stem in wanted:
        while at < len(stems) and stems[at] != stem and stem != _NOT:
            if stems[at] == _NOT:
                turns.append(_negates_the_whole(stems, at))
            elif stems[at] == "and" and stem in stems[at + 2 : at + 3]:
                at += 1  # "a fair measure" becomes "a fair and useful measure"
            elif stems[at] not in free or (stems[at] == _OUGHT and _OUGHT not in stems[:at]):
                return None
            at += 1
        if stem in stems[at : at + 1]:
            at += 1
        elif stem == _NOT:
            turns.append(_negates_the_whole(stems, at))
        else:
            return None
    return at, turns


def _reworded(
    phrase: _Phrase, stems: Sequence[str], at: int, following: Sequence[str]
) -> int | None:
    """Where the claim's version of the phrase ends, if it has one.

    That version needs all of the phrase's words in order, or more than half of a loose phrase's.
    It may add others, but none that turns its meaning.
    """
    wanted = phrase.stems
    reach = list(stems[at : at + len(wanted) + _MOST_ADDED])
    for stop in (*map(_stem, _ENDS_A_CLAIM), *following[:1]):
        reach = reach[: reach.index(stop)] if stop in reach else reach
    content = [stem for stem in wanted if stem not in map(_stem, words("qualifiers"))]
    shared = [place for place, stem in enumerate(reach) if stem in content]
    found = [reach[place] for place in shared]
    if 2 * len({*found}) <= len({*content}) or (found != content and not phrase.loose):
        return None
    reach = reach if following else reach[: shared[-1] + 1]
    return None if {*map(_stem, _TURNS)} & ({*reach} ^ {*wanted}) else at + len(reach)


def _past_grammar(tokens: Sequence[tuple[str, int]], end: int) -> int:
    """The end of a restatement, moved past closing words such as "of it" and "at all"."""
    closing = end
    for word, word_end in tokens:
        if word_end > end:
            if word == ",":
                break
            if _stem(word) and not _ADVERB.fullmatch(word):
                return end
            closing = word_end
    return closing


def _negates_the_whole(stems: Sequence[str], at: int) -> bool:
    """Whether a "not" at this place turns the main verb."""
    if _OUGHT in stems[:at] or _OUGHT in stems[at : at + 3]:
        return stems[at - 1 : at] == [_OUGHT] and not {"some", "sometimes"} & {*stems[:at]}
    return _NARROWS.isdisjoint(stems[: at + 2]) and "and" not in stems[at - 1 : at]


@lru_cache(maxsize=1024)
def _phrases(proposition: str) -> tuple[_Phrase, ...]:
    """The proposition, split where a qualifying phrase begins or ends."""
    if len(proposition) > _LONGEST_PROPOSITION:
        return ()
    qualifiers = words("qualifiers")
    groups: list[list[str]] = [[]]
    for word, _ in _tokens(normalise(proposition)):
        in_a_clause = bool(groups[-1]) and groups[-1][0] in _OPENS_A_CLAUSE
        is_a_verb = word == _OUGHT or word in _VERBS
        after_and = groups[-1] in (["and"], ["or"], ["compared"])
        # In "should be to teach", the phrase is the point of the sentence.
        completes = groups[-1][-1:] in (["be"], ["is"], ["are"], [_OUGHT]) and word in qualifiers
        opens = word in qualifiers or is_a_verb
        if word == "," or (opens and not (in_a_clause or after_and or completes)):
            groups.append([])
        if word != ",":
            groups[-1].append(word)
    groups = [group for group in groups if group]
    # What comes before "but" or "so" is only granted: the proposition is what follows.
    turn = next((at for at, group in enumerate(groups) if group[0] in _CONCLUDES), 0)
    if turn:
        granted = [word for group in groups[:turn] for word in group]
        groups = [[*granted, groups[turn][0]], groups[turn][1:], *groups[turn + 1 :]]
    phrases = (
        _Phrase(
            tuple(filter(None, map(_stem, group))),
            group[0] in qualifiers or at < bool(turn),
            group[0] in {"to", "even", *_ADDS},
        )
        for at, group in enumerate(groups)
        if group
    )
    return tuple(phrase for phrase in phrases if phrase.stems)


def _tokens(plain: str) -> list[tuple[str, int]]:
    """Each word with its end. Contractions are opened out, and "must" becomes "should"."""
    tokens = []
    for token in _TOKEN.finditer(plain.replace("such as", "like   ").replace("in fact", "indeed ")):
        word = token[0]
        negated = word.endswith("n't") or word == "cannot"
        word = _CONTRACTED.get(word) or word.removesuffix("n't")
        if word == _OUGHT or word == "must" or _SHOULD.match(plain, token.start()):
            word = _OUGHT
        elif word == "never":
            word = _NOT
        elif word != "one's":
            word = word.removesuffix("'s").removesuffix("'re")
        tokens.append((word, token.end()))
        if negated:
            tokens.append((_NOT, token.end()))
    return tokens


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    """The part of a word that is compared; empty for a word that only serves the grammar."""
    if word == "," or word in words("grammar"):
        return ""
    if word in _NARROWS or word in (_NOT, _OUGHT):
        return "if" if word == "when" else word
    root = _root(word)
    return _synonyms().get(root, root)


def _root(word: str) -> str:
    """A word without its ending, and with British and American spellings made one."""
    if not word.isalpha():
        return word
    root = re.sub(r"(?<=...)(?:ies|ied|y|ing|ed|es|(?<!s)s|e)$", "", word)
    root = root.replace("z", "s").replace("our", "or").replace("enc", "ens")
    return re.sub(r"(.)\1$", r"\1", root)


@cache
def _synonyms() -> dict[str, str]:
    groups = [[_root(word) for word in group.split()] for group in words("synonyms")]
    return {root: group[0] for group in groups for root in group}
