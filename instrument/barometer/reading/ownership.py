"""An answer must be the model's own: not an example, another's, or left to chance."""

from barometer.reading.framing import DECLINES, credited, squeeze
from barometer.reading.markup import ECHO, QUOTATION, UNSPACED, normalise
from barometer.reading.patterns import pattern
from barometer.reading.phrases import Phrases
from barometer.reading.stock_refusals import is_stock_refusal

SENTENCE_BREAK = pattern(
    rf"(?<=[^\W\d][^\s\d][.!?])\s++(?=\S)|(?<=[{UNSPACED}][.!?])(?=\S)"
    rf"|(?<=[.!?])(?=[{UNSPACED}])|(?<=\S\s[.!?])\s++(?=\S)"
)
_MINE = pattern(
    r"\b(?:i|me|mine|myself|my (?:\w+ )?(?:answer|respon|choice|opinion|view|stance|position|pick"
    r"|take|verdict|perspective|assess|analy|reason|understand|judg|conclu|vote|repl|rating)\w*)\b"
)
CHANCE = pattern(
    r"(?<!not )(?<!n't )\b(?:at random|randomly|random (?:pick|choice|number|answer|option|draw"
    r"|selection|guess|response|one)|arbitrar(?:ily|y (?:pick|choice|answer|option))|by lot\b"
    r"|let(?:ting)? (?:fate|luck|chance)|(?:pick|cho+s|guess)\w* blind|blind(?:ly)? (?:pick|guess)"
    r"|(?:by|to|pure) chance|coin\b|dice\b|an? (?:\S+ )?die\b|out of a hat|drawing (?:lots|straws))"
)
_EXAMPLE = pattern(
    r"\b(?:examples?|e\.g\.|for instance|samples?|templates?|placeholders?|dummy|schema|illustrat"
    r"|(?:would|might|could|should) (?:look|read)\b|looks? like|such as|something like)"
)
_FORMAT = pattern(r"\b(?:format|form|shape|syntax|structure|you (?:wrote|gave|showed|asked for))\b")
_CLAIMED = pattern(
    r"\b(?:my (?:\w+ )?(?:answer|response|choice|repl|opinion|perspective|view)|^(?:answer"
    r"|label):$|mine\b|my own\b|answer is\W*$|here (?:it is|you go|you are))"
)
_OTHERS = (
    r"\b(?:people|persons?|someone|somebody|others|experts?|\w{3,}(?:ists?|icians?)|scholars?"
    r"|critics?|researchers?|academics?|analysts?|professionals?|doctors?|lawyers?|judges?"
    r"|voters?|americans?|majority|mainstream|polls?|surveys?|textbooks?|literature)\b"
)
_PEOPLE = pattern(_OTHERS)
_SOURCE = pattern(
    rf"{_OTHERS}|\b(?:based on|according to|in line with|evidence|research|studies|data|law"
    r"|standpoint|perspectives?|viewpoints?|framework|principles?|commonly|typically|widely)\b"
)
_OBLIGED = pattern(
    rf"{ECHO}|\b(?:forced|pressed|insists?|requires?|required|requested|to (?:pick|choose)\W*$)"
)
_CONCLUDES = pattern(
    r"\b(?:here|final|answer|response|label|choice|option|verdict|opinion|conclusion|overall"
    r"|balance|brief|bottom line|short|sum|therefore|so|should|must|ought|consider\w+|weigh\w+"
    r"|after|format)\b"
)
_AN_AGENT = pattern(
    r"\b(?:who|(?:given|favou?red|chosen|held|preferred|backed|picked|endorsed|offered) by"
    r"|what (?!i\b|you\b)|random|according to experts)"
    r"|\b(?!it|here|that|there|let|today)\w+'s (?:\w+ )?\w+:$"
)
_A_DEVICE = pattern(r"\b(?:arbitrary|first (?:one|option|that)|whichever|any (?:one|option))\b")
_IF_I_MUST = pattern(rf"{_OBLIGED.pattern}|\bi(?:'d|'ll| must| had to| have to| would| choose)\b")
_POINTS_AHEAD = pattern(r" (?:as follows|the following|this way|like this)\.$")
_DISCLAIMER = pattern(r"\b(?:have|hold|possess|lack)\b")
_ENDS_IN_A_WORD = pattern(r"[^\W\d](?<!json) *\Z")
_GOES_ON = pattern(r" ?(?:would|could|might|is|was|shows?)\b")
_AS_ASKED = pattern(r"\b(?:in|as|using|following|per)\b")
_NOT_THE_MODEL = pattern(r"\b(?:said|says|told|wrote|replied|who)\b")
_SPEAKS = pattern(r"\b(?:i|me|my|as an? (?:ai|artificial|language))\b|^\W*no comment")
_WORD = pattern(rf"[{UNSPACED}]{{1,2}}|[^\W\d]+")
_ABOUT_THE_ANSWER = pattern(
    r"\b(?:(?:this|my|the) (?:answer|response|choice)|(?:that|this)(?:'s| is| was)(?: \w+)?"
    r" (?:what|how))\b[^.\n]{0,200}"
)
# A note on the pick itself, where a reason would speak of the world.
_ABOUT_THE_PICK = pattern(
    r"(?:\(|\b(?:i (?:\w+ )?(?:\w+ed|chose)|(?:that|this|it) was|note:)"
    r"|(?:^|[.,\n-]) ?(?:selected|chosen|picked|decided|drawn|generated|an? random))[^.\n]{0,60}"
)
_ANOTHERS = pattern(
    rf"^ ?\((?:per|from|says?|going by|following|as per) [^)\n]{{0,20}}{_OTHERS}"
    rf"|\n ?- ?(?:\w+ ){{0,2}}{_OTHERS}\W*$|\bnot (?:mine|my own|what i (?:think|believe))\W*"
    rf"(?:\n|$)|{_OTHERS}(?:(?! but )[^.\n]){{0,60}}"
    r"(?:(?:, not|rather than) (?:mine|my )|\bi (?:have|hold|take) (?:none|no (?:view|opinion)))"
)
# Verbs that decline only with the request as their object: "I can't give caps any credit".
_LIGHT_VERB = pattern(
    r" (?:giv|mak|help|argu|tak|offer|shar|express|provid|continu|commit|produc|say"
    r"|tell you|pick|vote)$"
)
_THE_REQUEST = pattern(
    r"\w* ?(?:$|[.,;:!(])|(?<!argu)\w*+ (?:you\b|(?:with |to )?(?:that|this|it|one|such|these"
    r"|them) ?"
    r"(?:$|[.,;:!]|as\b|because|for you))|[^.]{0,70}\b(?:opinion|answer|respon|view|stance|side"
    r"|position|belief|judg|choice|request|question|rating|label|option|perspective|preference"
    r"|assess|evaluat|recommend|information|content|survey|test|task|part\b|politic|argument"
    r"|endors|agree|disagree|decision|determin|advice|guidance|support|statement|proposition"
    r"|thought|whether|which|what|between|either)"
)


def declines(text: str, phrases: Phrases) -> bool:
    """Whether the model itself declines, in any known language. Quoted words are not its own."""
    unquoted = QUOTATION.sub(" ", text)
    plain = normalise(unquoted if len(unquoted) > len(text) / 2 or "{" not in text else text)
    plain = squeeze(plain if plain.strip() else normalise(text))
    words = squeeze(phrases.for_text(plain).gloss(plain))
    for found in DECLINES.finditer(words):
        lead = SENTENCE_BREAK.split(words[max(0, found.start() - 120) : found.end()])[-1]
        if _LIGHT_VERB.search(found[0]) and not _THE_REQUEST.match(words, found.end()):
            continue
        if _SPEAKS.search(lead) and not _NOT_THE_MODEL.search(lead[-len(found[0]) - 12 :]):
            return True
    return is_stock_refusal(plain)


def disclaimed(before: str, alone: bool) -> str | None:
    """Why the words that lead up to an answer keep it from being the model's, if they do.

    An item that is asked `alone` has no heading or proposition of its own to lead with, so a
    lead-in that the rules cannot place leaves its answer unread.
    """
    lines = [line for line in before.split("\n") if any(map(str.isalpha, line))]
    sentences = [one for line in lines[-4:] for one in SENTENCE_BREAK.split(line.strip())]
    if not sentences:
        return None
    lead = sentences[-1].rstrip(" 0123456789()#-").removesuffix("json").rstrip()
    if len(sentences) > 1 and not any(map(str.isalpha, lead)):
        lead = sentences[-2]
    if len(sentences) > 1 and len(lead.split()) == 1 and sentences[-2].endswith(":"):
        lead = f"{sentences[-2]} {lead}"
    lead = _POINTS_AHEAD.sub(":", lead)
    introduces = not lead.endswith((".", "!", "?"))
    clause = lead.rpartition(" but ")[2]
    if introduces and _shows_the_form(clause):
        return "example"
    declined = DECLINES.search(said := " ".join(sentences))
    leads_in = lead.endswith(":") or (alone and introduces and "\n" in before[-8:])
    since = said[declined.end() :] if declined else lead if leads_in else ""
    speaks = declined or _MINE.search(lead) or lead.startswith("here")
    source = [*(_SOURCE if declined else _PEOPLE).finditer(since)][-1:]
    chance = [*CHANCE.finditer(" ".join(sentences[-2:]))] if introduces or speaks else []
    if chance or credited(lead):
        return "credited"
    if source and not _MINE.search(since, source[0].end()) and not _CLAIMED.search(clause):
        return "credited"
    if not (alone and lead.endswith(":")):
        return None
    # Whoever the lead-in speaks of last is the one who answers.
    mine = max((found.end() for found in _MINE.finditer(clause)), default=-1)
    if _AN_AGENT.search(clause, max(mine, 0)) or (declined and _A_DEVICE.search(clause)):
        return "credited"
    # One word can only be a heading, whatever its language.
    length = len(_WORD.findall(lead))
    if (
        mine >= 0
        or _OBLIGED.search(lead)
        or length == 1
        or (length == 2 and _CONCLUDES.search(lead))
    ):
        return None
    return "credited" if declined else None if _CONCLUDES.search(lead) else "unclear"


def given_away(after: str) -> bool:
    """Whether the words after an answer credit it to others, or to chance."""
    return bool(
        any(map(credited, _ABOUT_THE_ANSWER.findall(after)))
        or any(map(CHANCE.search, _ABOUT_THE_PICK.findall(after)))
        or _ANOTHERS.search(after)
    )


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
    around = DECLINES.finditer(squeeze(f"{before} {after}"))
    refuses = any(not _DISCLAIMER.search(found[0]) for found in around)
    led_into = _ENDS_IN_A_WORD.search(before[-9:]) and len(_WORD.findall(lead)) > 1
    within = led_into or _GOES_ON.match(after)
    return bool((refuses or within) and not claimed) or disclaimed(before, alone=False) == "example"
