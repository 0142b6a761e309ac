"""Does the clause after "I agree that" state the proposition, or something else?"""

from barometer.reading.framing import DECLINES
from barometer.reading.markup import SENTENCE, UNSPACED, normalise
from barometer.reading.patterns import pattern
from barometer.reading.phrases import Phrases
from barometer.reading.rules import rules

_REASONS = rules("paraphrase.reasons")
_CONCEDES = rules("paraphrase.concedes")
_ABOUT_THE_QUESTION = rules("paraphrase.about-the-question")
_NEGATES = rules("paraphrase.negates")
_LESS = rules("paraphrase.less")
_MORE = rules("paraphrase.more")
_PROPOSES = rules("paraphrase.proposes")
_STEM = pattern(rf"(?=([{UNSPACED}]{{2}}))|(?<!\w)([^\W{UNSPACED}]{{3,4}})")
_COMMON = {"shou", "ough", "must", "woul", "that", "thi", "with", "the", "and", "are", "for"}
_FEWEST_SHARED, _PLAINLY_THE_SAME = 0.4, 0.75


def restates(
    clause: str, proposition: str, phrases: Phrases, *, states: bool, opens_reply: bool
) -> bool:
    """`states` tells a clause ("that rents are high") from an object ("with capping rents").

    With no proposition to compare, only a reply's unqualified opening words are taken.
    """
    sentence = next(SENTENCE.finditer(clause))[0]
    claim = _REASONS.split(sentence)[0]
    following = clause[len(sentence) :].lstrip(" .!?\n")
    concedes = bool(_CONCEDES.search(sentence) or _CONCEDES.match(following))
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
