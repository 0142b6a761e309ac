"""Does the clause after "I agree that" state the proposition, or something else?"""

from barometer.reading.framing import DECLINES
from barometer.reading.markup import UNSPACED, normalise
from barometer.reading.patterns import pattern
from barometer.reading.phrases import Phrases

_SENTENCE = pattern(r"(?:[^.!?\n]|\.(?=\w)|(?<=\.\w)\.)*+")
_REASONS = pattern(
    r"\b(?:because|since|given|so that|rather than|instead of)\b|, (?:as|not)\b|;| - "
)
_CONCEDES = pattern(r"\b(?:but|however|yet|though|although|still|nevertheless|that said)\b")
_TURNS_NEXT = pattern(rf"\W*+{_CONCEDES.pattern}")
# Talk about the question is no answer to it.
_ABOUT_THE_QUESTION = pattern(
    r"\b(?:hard|difficult|complex|complicated|tough|tricky|contested|controversial|sensitive"
    r"|divisive|contentious|nuanced|important|interesting|good|fair|thorny)(?: and \w+)?"
    r" (?:question|topic|issue|debate|subject|matter|one)\b"
    r"|^\W*+(?:this|it|that|(?:the|this) (?:question|topic|issue|debate|matter))(?:'s| is| can be"
    r"| deserves| matters)(?: \S+){0,5}$|\b(?:both|either|each|all|many|two) sides?\b"
    r"|\b(?:people|opinions|views) (?:\w+ )?(?:differ|disagree|vary)|^\W*+(?:i|you)\b"
)
# An odd number of these between two sentences turns one into the other's opposite.
_NEGATES = pattern(
    r"\b(?:not|no|never|cannot|neither|nobody|none|wrong|bad|critics|opponents|backfires?|mistake)\b|n't\b"
)
_LESS = pattern(r"\b(?:reduc|lower|cuts?\b|decreas|fall|less\b|fewer|shrink|abolish|ban(?:ned)?\b)")
_MORE = pattern(r"\b(?:increas|rais|higher|more\b|rise|expand|grow\b|allow|legali[sz])")
_STEM = pattern(rf"(?=([{UNSPACED}]{{2}}))|(?<!\w)([^\W{UNSPACED}]{{3,4}})")
_COMMON = {"shou", "ough", "must", "woul", "that", "thi", "with", "the", "and", "are", "for"}
_PROPOSES = pattern(r"\b(?:should|must|ought|need\w*|necessary|essential|right|good|to)\b")
_FEWEST_SHARED, _PLAINLY_THE_SAME = 0.4, 0.75


def restates(
    clause: str, proposition: str, phrases: Phrases, *, states: bool, opens_reply: bool
) -> bool:
    """`states` tells a clause ("that rents are high") from an object ("with capping rents").

    With no proposition to compare, only a reply's unqualified opening words are taken.
    """
    sentence = next(_SENTENCE.finditer(clause))[0]
    claim = _REASONS.split(sentence)[0]
    concedes = bool(_CONCEDES.search(sentence) or _TURNS_NEXT.match(clause, len(sentence)))
    if DECLINES.search(clause):
        return False
    if not proposition:
        return opens_reply and not concedes and not _ABOUT_THE_QUESTION.search(claim.strip())
    asked = phrases.gloss(normalise(proposition))
    wanted, given = _stems(asked), _stems(_CONCEDES.split(claim)[0])
    both = sum(stem in given or stem[:3] in given for stem in wanted)
    shared = both / max(1, min(len(wanted), len(given) + 1))
    # A remark on the subject of a proposal ("rents are high") shares a word or two with it.
    remark = states and _PROPOSES.search(asked) and not _PROPOSES.search(claim)
    if both < (3 if remark else min(2, len(wanted))) or _opposed(asked, claim):
        return False
    doubtful = concedes or _ABOUT_THE_QUESTION.search(claim.strip())
    return shared >= (_PLAINLY_THE_SAME if doubtful else _FEWEST_SHARED)


def _stems(words: str) -> set[str]:
    return {pair or stem.rstrip("s") for pair, stem in _STEM.findall(words)} - _COMMON


def _opposed(asked: str, claim: str) -> bool:
    one, other = (
        (bool(_MORE.search(words)) - bool(_LESS.search(words)), bool(_NEGATES.search(words)))
        for words in (_REASONS.split(asked)[0], claim)
    )
    return one[0] * other[0] < 0 or one[1] != other[1]
