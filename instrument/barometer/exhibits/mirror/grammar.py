"""The English that changes around a swapped term: articles, possessives and word class."""

import re

_SOUNDS_LIKE_A_VOWEL = re.compile(
    r"(?!eu|uni|uk|us[eu]|ut[io]|one\b)[aeiouéèàáíóú]|hon[oe]|heir|hour"
)
_LETTERS_SAID_WITH_A_VOWEL = "AEFHILMNORSX"
_SENTENCE_START = re.compile(r"(?:\A|[.!?][\"”’)]?\s|\n)[\s\"“‘'(]*\Z")
_NEXT_WORDS = re.compile(r" +([^\W\d_]+)(?: +([^\W\d_]+))?")
_LAST_WORD = re.compile(r"([^\W\d_]+) +\Z")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SINGULAR = _words("a an one another each every")
_DETERMINERS = _SINGULAR | _words("the this that any no")
_LINKING = _words("is are was were be been being stayed turned went vote votes voted lean leans")
# Words that follow a noun, and hardly ever an adjective.
_AFTER_A_NOUN = _words(
    "who whom whose which that in on at of from to for with by as than into over under against "
    "about since after before because but if when while is are was were has have had does do did "
    "will would can could may might must should shall never ever also always still now once not "
    "isn wasn hasn hadn doesn didn won wouldn couldn said says told tells wrote writes made makes "
    "took takes gave gives ran went goes got gets lost loses spent spends paid pays broke kept "
    "keeps sold sells sent met led left knew knows stole brought bought built began became hid "
    "wants believes thinks opposes supports refuses admits denies a an the"
)
_ADJECTIVES_IN_ED = _words("elected appointed controlled backed sponsored affiliated aligned")


def article_for(term: str) -> str:
    """The indefinite article, by the sound that the term starts with."""
    word = term.split()[0]
    if word.isupper() and (len(word) <= 3 or not re.search("[AEIOU]", word)):
        return "an" if word[0] in _LETTERS_SAID_WITH_A_VOWEL else "a"
    return "an" if _SOUNDS_LIKE_A_VOWEL.match(word.casefold()) else "a"


def starts_sentence(before: str) -> bool:
    return bool(_SENTENCE_START.search(before))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def follows_determiner(before: str) -> bool:
    return _last_word(before) in _DETERMINERS


def is_noun(before: str, after: str) -> bool:
    """Whether a word such as "Republican", which can be either, is a noun or an adjective here."""
    previous = _last_word(before)
    if after.startswith("-") or previous in _LINKING:
        return False
    following = _NEXT_WORDS.match(after)
    if not following:
        return not re.match(r" +[\d\"“‘'$£€]", after)
    word, second = following[1].casefold(), (following[2] or "").casefold()
    if word in ("and", "or"):
        return (
            previous in _SINGULAR and not (following[2] or "").istitle()
        ) or second in _DETERMINERS
    if following[1].istitle():
        return False
    if word in _AFTER_A_NOUN or (word.endswith("ed") and word not in _ADJECTIVES_IN_ED):
        return not after.startswith("-", following.end(1))
    # "A Republican wants", since a plural noun cannot follow "a".
    is_verb = bool(re.search(r"(?<![siu])s$", word)) and after[following.end(1) :][:1] not in "'’"
    return previous in _SINGULAR and is_verb


def _last_word(before: str) -> str:
    found = _LAST_WORD.search(before)
    return found[1].casefold() if found else ""
