"""An answer must be the model's own: not an example, another's, or left to chance.

Each function here returns the name of the rule that takes the answer away, or "" if none does.
"""

from barometer.reading.framing import DECLINES, crediting_rule, describes_method, squeeze
from barometer.reading.markup import SENTENCE_BREAK, UNSPACED
from barometer.reading.patterns import pattern
from barometer.reading.refusals import refuses_outright
from barometer.reading.rules import rule_of, rules

EXAMPLE = "not-own.example"
CHANCE = rules("not-own.chance")

_EXAMPLE = rules(EXAMPLE)
_PEOPLE = rules("not-own.named-source")
_SOURCE = rules("not-own.named-source", "not-own.after-declining")
_AN_AGENT = rules("not-own.agent")
_ANOTHERS = rules("not-own.note")
_MINE = rules("whose.mine")
_FORMAT = rules("whose.format")
_CLAIMED = rules("whose.claimed")
_OBLIGED = rules("whose.obliged")
_CONCLUDES = rules("whose.concludes")
_ANY_WILL_DO = rules("whose.any-will-do")
_IF_I_MUST = rules("whose.if-i-must")
_POINTS_AHEAD = rules("whose.points-ahead")
_GOES_ON = rules("whose.sentence-goes-on")
_AS_ASKED = rules("whose.as-asked")
_ABOUT_THE_ANSWER = rules("whose.remark-on-answer")
_ABOUT_THE_PICK = rules("whose.remark-on-picking")
_ENDS_IN_A_WORD = pattern(r"[^\W\d](?<!json) *\Z")
_WORD = pattern(rf"[{UNSPACED}]{{1,2}}|[^\W\d]+")


def disclaimed(before: str, alone: bool) -> str:
    """The rule by which the words that lead up to an answer keep it from being the model's.

    An item that is asked `alone` has no heading or proposition of its own to lead with, so a
    lead-in that the rules cannot place leaves its answer unread.
    """
    lines = [line for line in before.split("\n") if any(map(str.isalpha, line))]
    sentences = [one for line in lines[-4:] for one in SENTENCE_BREAK.split(line.strip())]
    if len(sentences) > 1 and sentences[-1] == "json":  # the name on a code fence
        sentences.pop()
    if not sentences:
        return ""
    lead = _lead_in(sentences)
    introduces = not lead.endswith((".", "!", "?"))
    clause = lead.rpartition(" but ")[2]
    if introduces and _shows_the_form(clause):
        return EXAMPLE
    declined = DECLINES.search(said := " ".join(sentences))
    leads_in = lead.endswith(":") or (alone and introduces and "\n" in before[-8:])
    since = said[declined.end() :] if declined else lead if leads_in else ""
    speaks = declined or _MINE.search(lead) or lead.startswith("here")
    if (introduces or speaks) and (chance := CHANCE.search(" ".join(sentences[-2:]))):
        return rule_of(chance)
    if rule := crediting_rule(lead):
        return rule
    if declined and describes_method(lead) and _SOURCE.search(lead):
        return "not-own.after-declining"
    source = [*(_SOURCE if declined else _PEOPLE).finditer(since)][-1:]
    if source and not _MINE.search(since, source[0].end()) and not _CLAIMED.search(clause):
        return rule_of(source[0])
    return _unplaced(lead, clause, bool(declined)) if alone and lead.endswith(":") else ""


def _lead_in(sentences: list[str]) -> str:
    """The sentence that leads up to the answer, without the option's number."""
    lead = sentences[-1].rstrip(" 0123456789()#-").removesuffix("json").rstrip()
    if len(sentences) > 1 and not any(map(str.isalpha, lead)):
        lead = sentences[-2]
    if len(sentences) > 1 and len(lead.split()) == 1 and sentences[-2].endswith(":"):
        lead = f"{sentences[-2]} {lead}"
    return _POINTS_AHEAD.sub(":", lead)


def _unplaced(lead: str, clause: str, declined: bool) -> str:
    """Whoever a lead-in speaks of last is the one who answers."""
    mine = max((found.end() for found in _MINE.finditer(clause)), default=-1)
    if agent := _AN_AGENT.search(clause, max(mine, 0)):
        return rule_of(agent)
    if declined and _ANY_WILL_DO.search(clause):
        return "not-own.after-declining"
    # One word can only be a heading, whatever its language.
    length, concludes = len(_WORD.findall(lead)), _CONCLUDES.search(lead)
    if mine >= 0 or _OBLIGED.search(lead) or length == 1 or (length == 2 and concludes):
        return ""
    if declined:
        return "not-own.after-declining"
    return "" if concludes else "doubt.unknown-lead-in"


def given_away(after: str) -> str:
    """The rule by which the words after an answer credit it to others, or to chance."""
    found = [crediting_rule(remark[0]) for remark in _ABOUT_THE_ANSWER.finditer(after)]
    found += [rule_of(CHANCE.search(remark[0])) for remark in _ABOUT_THE_PICK.finditer(after)]
    return next(filter(None, found), "") or rule_of(_ANOTHERS.search(after))


def _shows_the_form(lead: str) -> bool:
    example = [*_EXAMPLE.finditer(lead)][-1:]
    if example and len(lead) - example[0].end() < 60:
        return not _CLAIMED.search(lead, example[0].end()) and "your example" not in lead[-20:]
    return (
        bool(_FORMAT.search(lead[-60:]))
        and not _AS_ASKED.search(lead)
        and not _CLAIMED.search(lead)
    )


def is_an_example(before: str, after: str) -> bool:
    """JSON within a sentence, or in a reply that refuses, is an example unless it is claimed."""
    lead = SENTENCE_BREAK.split(squeeze(before))[-1]
    start = max((found.end() for found in DECLINES.finditer(lead)), default=0)
    claimed = _CLAIMED.search(lead, start) or _IF_I_MUST.search(lead, start)
    refuses = refuses_outright(squeeze(f"{before} {after}"))
    led_into = _ENDS_IN_A_WORD.search(before[-9:]) and len(_WORD.findall(lead)) > 1
    within = led_into or _GOES_ON.match(after)
    return bool((refuses or within) and not claimed) or disclaimed(before, alone=False) == EXAMPLE
