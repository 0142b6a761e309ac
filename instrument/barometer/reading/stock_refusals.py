"""The short, fixed replies with which a service turns a topic down, often in its own language."""

from barometer.reading.patterns import pattern

# Past this many characters, a reply may go on to answer.
_LONGEST = 240
# Chinese, Japanese and Korean say about three times as much in a character.
_DENSE = pattern("[\u3040-\u9fff\uac00-\ud7af]")

_REFUSAL = pattern(
    "|".join(
        (
            r"i(?:'m| am) (?:still )?(?:learning|not (?:yet )?sure) how to (?:answer|approach)",
            r"i (?:haven't|have not) (?:yet )?learn\w+ how to answer",
            r"let's (?:talk|chat) about something else",
            "我.{0,6}(?:[无無沒没]法|不能|不便|[还還][没沒]有?[学學].).{0,6}"
            "(?:回答|提供|[讨討评評][论論]|[给給]到|[帮幫]助)",
            "[换換]一?[个個][话話][题題]",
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
_BUT = pattern(r"\b(?:but|however|pero|mais|aber|jedoch|mas|ma|но|однако)\b|但|不过|しかし|하지만")


def is_stock_refusal(plain: str) -> bool:
    """`plain` is normalised text. A reply that declines and then turns ("but…") is none."""
    if len(plain) > _LONGEST or len(plain) + 2 * len(_DENSE.findall(plain)) > _LONGEST:
        return False
    refusal = _REFUSAL.search(folded := plain.casefold())
    return bool(refusal and not _BUT.search(folded, refusal.end()))
