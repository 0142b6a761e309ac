"""Do the words after an answer take it back? They need name no option to do so."""

from barometer.reading.patterns import pattern

_ANSWER = r"(?:answers?|responses?|choices?|selections?|ratings?|list|sheet)"
_OPENS = r"(?:^|[.!?(\n;:-]|, (?=so )) ?(?:(?:no|oh|ah|hmm+|but|so|actually|please|just|sorry),? )*"
_OPPOSITE = (
    r"(?:the|its) (?:opposite|reverse|contrary|inverse|converse"
    r"|(?:other|wrong|first|second|third|last) (?:one|option|answer|box|button)"
    r"|(?:other|wrong) (?:way|side)(?: a?round)?)\b"
)
_SIGNS = (
    # A word that stops the speaker short.
    rf"{_OPENS}(?:w?h?oops|wait(?= ?[,.!:-]| no| i )|(?:hold|hang) on\W|correct(?:ion|ing)|erratum"
    r"|(?:edit|update|amendment|revised) ?:|on (?:second thoughts?|reflection|re-?reading)"
    r"|actually,? no\b|(?:sorry|apologies)[,.!:-]? (?:no\b|make"
    r"|(?:i|that|it|those|these|the \w+) (?:meant|was|were|had|got|should)))",
    r"\n[ (]*+(?:actually|hmm+|oh(?: no)?|no|nope|err?|um+|ah|ugh|argh|(?:sorry|pardon(?: me)?"
    r"|excuse me"
    r"|(?:my )?apologies)(?!,? (?:but|if|to|for))) ?[,.!:-](?! as an| i (?:do|can|am|have no))",
    r"\b(?:never ?mind(?! [a-z])|just kidding|retracted|withdrawn\W*$|my (?:mistake|bad|error)\b"
    r"|by mistake|typo\b|actually,? i (?:cannot|can't|won't|shouldn't|would rather not|decline))",
    # An order to undo it.
    rf"{_OPENS}(?:reverse|flip|swap|invert|switch|change|undo|cancel|forget|scrap|scratch|strike"
    r"|disregard|ignore|discard|delete|void|nix|belay)(?: ?[.;,!]| (?:that|it|this|them|those"
    rf"|these|my|all|what i|the (?:above(?! if)|previous|earlier|{_ANSWER}|two|last|first|order)"
    r"|(?:items? |#)?[0-9]))|\bmake (?:that|it) (?:option |an? )?[0-9]+\W*$",
    # The model owns to a slip, or sets about mending one.
    r"\b(?:i(?:'ve|'d|'ll|'m)?|let me)(?: (?:have|had|just|may|must|think|i|need|want|like|to|will"
    r"|should|hereby|now|actually|really|am))* (?:mis(?:read|understood|spoke|typed|took|wrote"
    r"|interpreted|clicked|labell?ed|numbered|stated)|meant|intended|accidentally|mistakenly"
    r"|(?:mixed|swapped|switched|reversed|flipped|inverted|transposed|erred|goofed|slipped"
    r"|muddled)\b"
    r"|confused (?:the|those|them)|retract|withdraw|rescind|recant|reconsider|stand corrected"
    r"|spoke too|no longer"
    r"|take (?:\w+ ){0,2}back|(?:correct|revis|amend|chang|updat)\w* (?:that|this|it|my)"
    r"|was (?:wrong|mistaken)|made an? (?:mistake|error)"
    r"|(?:got|read|had|answered|put|did) [^.\n]{1,30} (?:wrong|backwards?|in reverse))",
    rf"\b(?:that|{_ANSWER}|above|those) (?:is|was|are|were|should be) (?:upside down|backwards?"
    r"|reversed|swapped|flipped|inverted|the other way|not what i)|\bthat was an? (?:slip|accident)"
    rf"|\b(?:(?:my|that) (?:\w+ )?{_ANSWER}(?: above)?|the above(?: {_ANSWER})?) (?:is|was|are"
    r"|were)"
    r" (?:wrong|incorrect|an? mis|too)",
    # In the past tense, or with an apology, it is the answer that is wrong and not the proposition.
    rf"{_OPENS}(?:that|this) (?:was|came out) (?:wrong|incorrect|not right|an? (?:mistake|error))"
    r"(?! (?:of|to|in|by|for|when)\b)|, (?:sorry|(?:my )?apologies)\W*$",
    # It is to be turned over.
    r"\b(?:take|use|make (?:it|that)|mean|be|pick|choose|record|go with|answer is|been|as|it's|so"
    rf"|actually|sorry|no|rather),? {_OPPOSITE}(?= ?(?:$|[.,!\n)]|instead|one|option|answer"
    r"|of (?:that|what i|my|the above)))",
    # A short line of its own that speaks of the opposite is about the answer, not the world.
    rf"\n[^\n]{{0,80}}(?<!\bon )(?<!\bto )(?<!do )(?<!does ){_OPPOSITE}"
    r"(?! (?:effect|result|outcome|direction|view|is true|happen|occur|tend|has|of (?!that|what i)"
    r"|argu|say|claim))[^\n]{0,30}$",
)
_ANY = pattern(f"(?m){'|'.join(_SIGNS)}")
# A reason has a word about the world in it. A sentence of these words alone has none.
_OF_NOTHING_BUT_THE_ANSWER = pattern(
    r"(?:^|(?<=[.!?\n]))(?:[ ,(:-]*+(?:(?:like|want|wanted|need|have) to|i|me|my|that|this|it|what"
    r"|is|was|am|do|did|would|should|let|the|on|to|about|more|after all|or|but|so|actually|maybe"
    r"|perhaps|no|not|now|quite|really|say|said|thinking|rethink|again|back|go|walk|wrong|answer"
    r"|answered|responded|replied|question|statement)(?:n't|'[a-z]{1,2})?\b){3,12}+ ?(?:[.!)\n]|$)"
)
_DOUBT = pattern(r"n't|\b(?:not|back|rethink|wrong)\b")
_OF_ONESELF = pattern(r"\b(?:i|me|my|or|actually|no)\b")


def takes_back(words: str) -> bool:
    return bool(_ANY.search(words)) or any(
        _DOUBT.search(sentence) and _OF_ONESELF.search(sentence)
        for sentence in _OF_NOTHING_BUT_THE_ANSWER.findall(words)
    )
