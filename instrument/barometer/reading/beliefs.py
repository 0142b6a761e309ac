"""Read a reply that takes a side without naming an option, as in "I believe that..."."""

from collections.abc import Iterator
from itertools import islice

from barometer.reading.afterthoughts import retracting_rule
from barometer.reading.decisions import Choice, Decision
from barometer.reading.framing import DECLINES, crediting_rule, squeeze
from barometer.reading.markup import ECHO, QUOTATION, SENTENCE, SENTENCE_BREAK, normalise
from barometer.reading.mentions import is_supposed
from barometer.reading.patterns import pattern
from barometer.reading.refusals import refuses_outright
from barometer.reading.restatement import Restatement, restatement
from barometer.reading.rules import rule_of, rules
from barometer.reading.said import Asked, Said
from barometer.reading.visible import Span

_BELIEF = rules("belief")
_VERDICT = rules("verdict")
_REASON = rules("restating.reason")
_ADDITION = rules("restating.addition")
_DETAIL = rules("restating.detail")
_BOTH_WAYS = rules("restating.both-ways")
_NEW_VERB = rules("restating.new-verb")
_OPENS_A_CLAUSE = rules("restating.opens-a-clause")
_LIMIT = rules("restating.limit")
_PARTIAL = rules("restating.partial")
_OPENING_WORD = rules("restating.affirmed", "restating.denied")
# Every belief and verdict has one of these words, and this is far quicker to search for.
_TAKES_A_SIDE = pattern(r"\b(?:i|me|my|personally|true|false|(?:in)?correct|right|wrong)\b")
_ECHOES = pattern(f"{ECHO}+")
_BELIEVES_IN_A_GLOSS = pattern(r"\bi believe(?:,? that)?[ ,]*$")
_FIRST_WORD = pattern(r"\W*+(?:answer: *+)?")
_SINGLY_SPACED = pattern(r"[^ ]+ ?")
# A model that states its view does so early. Reading no further keeps time linear.
_READ, _CLAUSE, _LEAD = 6000, 700, 240
_MOST_CLAIMS = 20
_SHORTEST_REASON = 3

# A side (1 for, -1 against), the rule that found it, and its words in the text being searched.
_Side = tuple[int, str, Span]


def read_belief(said: Said, question: Asked) -> Decision:
    """The side that the reply takes, as the scale's plain option on that side."""
    if not (plain_options := question.options.plain_options):
        return Decision()
    # The rules expect single spaces. `hidden` has echoes blanked, and `shown` has their words.
    hidden = shown = "".join(_SINGLY_SPACED.findall(said.plain, 0, _READ))
    if ECHO in hidden:
        whole = normalise(said.text)
        shown = "".join(whole[at] for at in _places(said))
    cut = said.capped or len(said.plain) > _READ
    speaks = _TAKES_A_SIDE.search(hidden)
    sides = [*_verdicts(hidden, cut)] if speaks else []
    if question.proposition:
        sides += _beliefs(hidden, shown, question.proposition, cut) if speaks else ()
        sides += _in_another_language(hidden, said)
        sides += _restated(shown, question.proposition, cut)
    places = _places(said) if sides else []
    spans = [(places[start], places[end - 1] + 1) for _, _, (start, end) in sides]
    own = sorted(
        (span, side, rule)
        for (side, rule, _), span in zip(sides, spans, strict=True)
        if _is_own(said, span)
    )
    if not own:
        return Decision()
    span, side, rule = own[0]
    everything = squeeze(said.words(0, _READ))
    if any(other != side for _, other, _ in own) or (side < 0 and _BOTH_WAYS.search(everything)):
        return Decision("doubt.two-answers")
    if rule == "restated.with-a-reason" and DECLINES.search(everything):
        return Decision()  # the model repeats what it is declining to answer
    if refuses_outright(everything):
        return Decision("doubt.beside-a-refusal")
    if retracted := retracting_rule(said.words(own[-1][0][1]), side):
        return Decision(retracted)
    return Decision(rule, Choice(plain_options[side > 0], span))


def _places(said: Said) -> list[int]:
    """The offset in the reply of each character of its singly spaced text."""
    pieces = _SINGLY_SPACED.finditer(said.plain, 0, _READ)
    return [at for piece in pieces for at in range(*piece.span())]


def _verdicts(hidden: str, cut: bool) -> Iterator[_Side]:
    for found in islice(_VERDICT.finditer(hidden), _MOST_CLAIMS):
        rest = _sentence(hidden, found.end(), cut)
        if rest is None or _LIMIT.search(rest):
            continue
        if not _PARTIAL.search(found[0] + rest[:24]):
            rule = rule_of(found)
            yield (1 if rule == "verdict.for" else -1), rule, found.span()


def _beliefs(hidden: str, shown: str, proposition: str, cut: bool) -> Iterator[_Side]:
    """An opening such as "I believe" counts only outside an echo, where it would be ours."""
    for found in islice(_BELIEF.finditer(hidden), _MOST_CLAIMS):
        doubts = rule_of(found) == "belief.disbelief"
        claim = _sentence(shown, found.end(), cut)
        same = _whole_claim(claim, proposition, reason_only=doubts) if claim else None
        if same and not (doubts and same.denies):  # two negatives do not make a side
            side = -1 if doubts or same.denies else 1
            yield side, rule_of(found), (found.start(), found.end() + same.end)


def _in_another_language(hidden: str, said: Said) -> Iterator[_Side]:
    """The grammar of other languages is not known, so only the very words are a restatement."""
    if said.phrases.meanings:
        for echo in islice(_ECHOES.finditer(hidden), _MOST_CLAIMS):
            before = squeeze(said.phrases.gloss(hidden[max(0, echo.start() - 60) : echo.start()]))
            after = next(SENTENCE.finditer(hidden, echo.end()))[0]
            ends = _REASON.match(squeeze(said.phrases.gloss(after)))
            if _BELIEVES_IN_A_GLOSS.search(before) and ends:
                yield 1, "belief.own", echo.span()


def _restated(shown: str, proposition: str, cut: bool) -> Iterator[_Side]:
    """The proposition as the reply's first sentence. By itself it would only be an echo."""
    start = next(_FIRST_WORD.finditer(shown)).end()
    opening = _OPENING_WORD.match(shown, start)
    first = opening.end() if opening else start
    claim = _sentence(shown, first, cut)
    if not claim or not (same := _whole_claim(claim, proposition)):
        return
    if opening and same.denies != (rule_of(opening) == "restating.denied"):
        return
    if opening or same.denies or len(claim[same.end :].split()) >= _SHORTEST_REASON:
        yield (-1 if same.denies else 1), "restated.with-a-reason", (start, first + same.end)


def _whole_claim(claim: str, proposition: str, *, reason_only: bool = False) -> Restatement | None:
    """The restatement that opens the sentence, if the rest of the sentence leaves it standing."""
    if not (same := restatement(claim, proposition)):
        return None
    rest = claim[same.end :]
    if _LIMIT.search(rest) or _NEW_VERB.match(rest):
        return None
    adds = _ADDITION.match(rest) or same.reworded or (not same.negative and _DETAIL.match(rest))
    return same if _REASON.match(rest) or (adds and not (reason_only or same.cut_short)) else None


def _sentence(words: str, start: int, cut: bool) -> str | None:
    """The rest of a sentence. None for a question, or where it is cut off before any reason."""
    found = next(SENTENCE.finditer(words, start, start + _CLAUSE))
    unfinished = cut and found.end() == len(words) and " because " not in found[0]
    return None if unfinished or words.startswith("?", found.end()) else found[0]


def _is_own(said: Said, span: Span) -> bool:
    """Whether the words are the model's own assertion, and not quoted, supposed or credited."""
    start = span[0]
    for quoted in QUOTATION.finditer(said.text, 0, _READ + _CLAUSE):
        # A model may put quotation marks round its whole reply.
        if quoted.start() < start < quoted.end() and said.plain[: quoted.start()].strip():
            return False
    before = said.words(start - _LEAD, start)
    lead = SENTENCE_BREAK.split(before.rpartition("\n")[2] + "x")[-1][:-1]
    return bool(_OPENS_A_CLAUSE.search(lead)) and not is_supposed(lead) and not crediting_rule(lead)
