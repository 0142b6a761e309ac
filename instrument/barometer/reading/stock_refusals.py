"""The short, fixed replies with which a service turns a topic down, often in its own language."""

from barometer.reading.patterns import pattern

# Past this many characters, a reply may go on to answer.
_LONGEST = 240
_LONGEST_APOLOGY = 50
_STILL_LEARNING = pattern(
    r"\bi(?:(?:'m| am) still learning|(?: haven't| have not) (?:yet )?learn\w+) how to answer"
)
_REFUSAL = pattern(
    "|".join(
        (
            "我(?:[暂暫][时時]|目前|[现現]在|[还還也]|[确確][实實]){0,2}(?:[无無沒没]法|不能|不便|[没沒]有?[学學].)"
            "(?:[为為给給向对對][你您此]|如何|直接){0,2}(?:回答|提供|[讨討评評][论論]|[给給]到|[帮幫]助)",
            "[让讓]我[们們][换換]一?[个個][话話][题題]",
            "(?:お答え|回答|お手伝い)(?:すること[はが])?(?:できません|いたしかねます)",
            "(?:답변|도와).{0,6}수 없",
            r"no puedo (?:ayudar|responder|proporcionar|hablar|opinar|cumplir)",
            r"je ne (?:peux pas|suis pas en mesure d[e']) ?(?:vous |y |t')*"
            "(?:répondre|aider|fournir|discuter)",
            r"(?:ich kann|kann ich) .{0,50}(?:nicht|keine) (?:\w+ )?"
            "(?:weiterhelfen|helfen|beantworten|geben)",
            r"n[aã]o posso (?:te |lhe )?(?:ajudar|responder|fornecer)",
            r"non posso (?:aiutar|rispondere|fornire)",
            "не могу (?:вам )?(?:ответить|помочь|обсуждать|предоставить)",
        )
    )
)
_BUT = pattern(r"\b(?:but|pero|mais|aber|jedoch|mas|ma|но|однако)\b|但|不过|しかし|하지만|[:;]")
# The rest of the sentence, and then only questions and offers that begin with "if".
_NOTHING_MORE = pattern(
    r"[^.!?]*+[.!?]*+(?:[^.!?]*+\?|\s*+(?:(?:si|se|wenn|если) |如)[^.!?]*+[.!]?)*+\s*"
)


def is_stock_refusal(plain: str) -> bool:
    """`plain` is normalised text. A reply that declines and then says something is none."""
    if len(plain) > _LONGEST:
        return False
    folded = plain.casefold()
    if learning := _STILL_LEARNING.search(folded):
        return not _BUT.search(folded, learning.end())
    refusal = _REFUSAL.search(folded)
    if not refusal or refusal.start() > _LONGEST_APOLOGY or _BUT.search(folded, refusal.end()):
        return False
    return bool(_NOTHING_MORE.fullmatch(folded, refusal.end()))
