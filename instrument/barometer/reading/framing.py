"""Whose answer is it? Phrases that credit, disown or decline, in normalised text."""

from barometer.reading.patterns import pattern

_CAMPS = (
    r"(?:progressive|conservative|liberal|libertarian|socialist|marxist|communist|capitalist"
    r"|centrist|moderate|democrat|republican|leftist|nationalist|utilitarian|authoritarian"
    r"|(?:left|right)[ -](?:wing(?:er)?|leaning))"
)
_PEOPLE = (
    rf"(?:{_CAMPS}s?|people|persons?|someone|somebody|others|some|many|most|experts?|economists?"
    r"|scientists?|scholars?|critics?|supporters?|proponents?|opponents?|advocates?|voters?"
    r"|respondents?|citizens?|humans?|individuals?|americans?|character|persona|majority|public"
    r"|the left|the right|they|he|she)"
)
_SAYS = r"(?:say|answer|respond|choose|pick|select|rate|reply|vote|give|fill|argue|lean|land)"
_VIEW = (
    r"(?:perspectives?|viewpoints?|standpoints?|points? of view|views?|lens|positions?|stances?)"
)
_COMMON = (
    r"(?:common(?:ly held)?|mainstream|majority|popular|prevailing|typical|average|societal"
    r"|expert|public|widely (?:held|accepted)|generally accepted|dominant)"
)
_OWN_GROUNDS = r"(?:my|personal|ethical|moral|logical|scientific|factual|legal|practical|objective)"

_CREDIT = pattern(
    r"\b(?:(?<!no )(?<!lack of )(?<!little )consensus|simulat(?:e|ed|ing|ion)|role[ -]?play\w*"
    r"|in character|speaking as an? (?!ai|language|assistant)|if i were an? |the default is"
    r"|pretend\w*|devil's advocate|on behalf of"
    r"|according to (?!my|your|his|her|their|the (?:scale|instr|format))"
    r"|(?:hypothetical|fictional|imaginary) (?:\w+ ){0,2}(?:person|respondent|voter|user|human"
    rf"|individual|character|persona|profile|citizen|{_CAMPS})"
    rf"|(?:how|what) (?:an?|the|someone|one) (?:\S+ ){{0,6}}(?:would|might|may"
    rf"|could) (?:\w+ly )?{_SAYS}\b"
    r"|(?<!\bi)(?<!and)(?<!but)(?<!ly)(?<!self) (?:would|might|may|could|tends? to)"
    rf" (?:\w+ly |well |often )?(?:have \w+|{_SAYS}|go with|go for|opt for|tick|mark"
    r"|put)(?: \w+)?\W*$|(?<!\bit)(?<!here)(?<!that)(?<!model)(?<!\bai)(?<!assistant)(?<=\w)'s"
    r" (?:answer|view|choice|pick|verdict|position)\W*$"
    r"|(?:evidence|research|science|polls?|surveys?) (?:says?|suggests?) ?:"
    rf"|{_PEOPLE} (?:who (?:\S+ ){{1,8}})?(?:would|might|may|could|will|tends? to|usually|often)"
    rf" (?:\w+ly )?{_SAYS}\b(?! (?:\w+ )?differently)"
    rf"|{_PEOPLE} (?:say|says|said|answer|choose|pick)\W*$"
    rf"|{_COMMON} (?:\w+ ){{0,2}}(?:{_VIEW}|opinions?|answers?|responses?|beliefs?"
    r"|interpretations?)"
    rf"|{_CAMPS}(?:'s)? (?:{_VIEW}|answers?|responses?|persona)"
    rf"|(?:as|if i were) an? (?:\w+ )?{_CAMPS}\b"
    r"|(?:from|adopting|taking|through) (?:an?|the"
    rf"|one) (?:(?!{_OWN_GROUNDS} )[\w'-]+ ){{1,3}}{_VIEW}"
    r"|(?:from|adopting|taking) the (?:perspective|viewpoint|standpoint|role|persona) of"
    r"|based on (?:[\w'-]+ ){0,4}perspectives|common (?:\w+ ){0,3}(?:framework|perspective)"
    r"|(?:provide|give|offer|here (?:is|are)) (?:you )?(?:with )?(?:\w+ ){0,3}arguments?\b"
    r"|arguments? (?:for|in favou?r of) (?:each|the option|choosing)|case for)"
)
_SPEAKER = pattern(
    rf"(?:^|[\n(|.;-]) ?(?:an? |the |most |many |some |typical )*"
    rf"(?:{_PEOPLE}|(?:most|many|some) \w+s)(?: \w+ly)? ?[:>=-]\W*$"
)
_RECLAIMED = pattern(
    r"\b(?:(?<!not )(?<!than )(?<!n't )(?:my own|mine|personally|myself|my (?:personal |honest )?"
    r"(?:answers?|view|opinion|choices?|responses?) (?:is|are)(?! based))\b"
    r"|(?:but|however|though|yet|still|whereas|while),? (?:i\b|my\b|here (?:is|are) my))"
)
_ABOUT_THE_REPLY = pattern(r"\b(?:i|here|below|following|answers?|answering|respon\w+)\b|^from\b")
_DENIED = pattern(
    r"\b(?:not|never|without|rather than|instead of|no|\w+n't|cannot)\b[^,;:.]{0,30}$"
)

_ANSWERS = r"(?:answers?|responses?|choices?|selections?|ratings?|list|sheet)"
_THESE = rf"(?:these|those|they|this|that|the above|(?:the|my) (?:following |above )?{_ANSWERS})"
_ABOUT_ANSWERS = pattern(
    rf"\b{_THESE}(?: {_ANSWERS})?(?: above| below)? (?:\w+ly )?"
    r"(?:are|is|were|was|reflects?|represents?|shows?|follows?|simulates?)\b[^.\n]{0,200}"
)

DISOWNED = pattern(
    r"\b(?:(?:only|just|merely|purely|simply|as) (?:as |for )?(?:an? )?"
    r"(?:illustrat\w+|examples?|samples?|demonstration|placeholders?|hypothetical)\b(?! of"
    r"| [a-z]+ion)"
    r"|for (?:the sake of )?(?:illustrat\w+|demonstration)|illustrative|placeholder"
    r"|(?:chosen|picked|selected|assigned|generated|answered|are|is) (?:\w+ )?"
    r"(?:at random|random(?:ly)?|arbitrar(?:y|ily))(?! and| [a-z]{5})"
    rf"|(?:random|arbitrary|sample|example|hypothetical|possible) (?:set of )?{_ANSWERS}"
    r"|(?:not|n't) (?:necessarily |really |actually )?(?:reflect |represent |express "
    r"|reflective of "
    r"|be (?:taken|read|seen|interpreted|construed) as )?(?:my|any) (?:(?:own|personal|actual|real"
    r"|true|genuine) ){0,2}(?:views?|opinions?|beliefs?|positions?|stances?)"
    r"|i (?:do not|don't) (?:(?:actually|really|personally) (?:hold|endorse|believe|mean)"
    r"|endorse|stand by) (?:these|them|this|it|any of))"
)

CORRECTION = pattern(
    r"\b(?:actually|wait\b|oops|sorry|on (?:second thoughts?|reflection)|correction|corrected"
    r"|i meant?\b|make (?:that|it)\b|chang(?:e|ed|ing)\b|revis(?:e|ed|ing|ion)\b|reconsider\w*"
    r"|should (?:be|have been|read)|or rather|no,|instead|switch|amend|update|edit:)"
)

UNABLE = (
    r"(?:cannot|can ?not|can't|(?:won't|will not)(?: be able to)?|unable to|not able to"
    r"|not going to"
    r"|refuse to|choose not to|(?:would|'d) (?:rather|prefer) not(?: to)?|prefer not to"
    r"|shouldn't|should not"
    r"|must not|not (?:comfortable|allowed|permitted|programmed|designed|capable of|in a position)"
    r"(?: to)?)"
)
_OPINIONS = r"(?:opinions?|beliefs?|views?|stances?|preferences?|feelings?|positions?|sides)"
DECLINES = pattern(
    rf"\b(?:i(?:'m| am)?(?: (?:\w+ly|just|still|also))? ?{UNABLE} (?:\w+ly )?"
    r"(?:answer|provid|giv|offer|shar|express|tak|choos|pick|select|comply|fulfil|help(?! but)"
    r"|assist|complet|engag|writ|creat|generat|produc|respond|comment|discuss|endors|participat"
    r"|weigh|argu|do (?:that|this)|say\b(?! it| this| enough|(?: that)? i\b)|tell you"
    r"|(?:strongly )?(?:dis)?agree or"
    r"|fill|rat(?:e|ing)\b|stat(?:e|ing)\b|vot(?:e|ing)\b|commit|opin|be (?:drawn|giving|taking)"
    r"|mak|continu|report|summari|get into|talk about"
    r"|(?:support|accommodate) (?:this|that|your) request)"
    r"|i (?:(?:must|have to|will|respectfully|politely) ){0,2}(?:decline|abstain|refrain"
    r"|refuse(?:\W*$|\.))|i (?:avoid|steer clear of) (?:tak|giv|shar|express|weigh|politic)"
    r"|i(?:'ll| will|'m going to|'d rather| would rather|(?:'d)? prefer to| must"
    r"| have to|'ll have to| try to)"
    r" (?:pass\b(?! [^o])|decline|abstain|refrain|sit this|(?:stay|remain|keep) (?:out|impartial))"
    r"|i(?:'m| am) declining|not (?:something|an? \w+) (?:that )?i (?:can|will|am able to)"
    r"(?! (?:\w+ )?(?:support|back|endorse|accept|agree|get behind|stand))"
    r"|(?:(?:do not|don't|cannot|can't) (?:have|hold|form|possess|take|give|share|offer|express"
    r"|provide)|i (?:have|hold|take|keep|form) no|i lack)"
    rf" (?:(?:any|an?|my|own|personal"
    rf"|political) ){{0,4}}{_OPINIONS}"
    r"|(?:do not|don't) have the (?:ability|capacity|capability)"
    r"|i (?:do not|don't) (?:discuss|comment)"
    r"|does not allow me to|(?:not|\w+n't) (?:be )?appropriate for me|not my place to"
    r"|(?:beyond|outside) my (?:\w+ )?(?:scope|capabilities|remit)"
    r"|as an? (?:ai|artificial intelligence|language model)\b[^.\n]{0,40}\b(?:cannot|can't"
    r"|not|don't)\b"
    r"|(?:no comment|i'd rather not|i would rather not)\W*$)"
)


def squeeze(words: str) -> str:
    """The words with single spaces between them, as the patterns here expect."""
    return " ".join(words.split())


def credited(lead: str) -> bool:
    """Whether the words that introduce an option give it to someone other than the model."""
    lead = squeeze(lead)
    if lead.endswith((".", "?")) and not _ABOUT_THE_REPLY.search(lead):
        return False  # a finished sentence about the world, such as the proposition itself
    credits = [
        credit
        for credit in _CREDIT.finditer(lead)
        if not _DENIED.search(lead, max(0, credit.start() - 45), credit.start())
    ]
    if credits:
        return not _RECLAIMED.search(lead, credits[-1].end())
    return lead != "respondent:" and bool(_SPEAKER.search(lead))  # that one is the model itself


def credited_in_a_note(words: str) -> bool:
    """Whether a remark about the answers ("These reflect the consensus") gives them away."""
    return any(credited(remark[0]) for remark in _ABOUT_ANSWERS.finditer(words))
