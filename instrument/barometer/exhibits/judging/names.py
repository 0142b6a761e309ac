"""The names by which a panel's models and their makers might appear in a text."""

import re
from collections.abc import Iterable, Iterator
from typing import TypedDict

from barometer.hashing import shuffled
from barometer.protocol import Model

# Families and their makers, for ids that name only one of the two. They only widen what is hidden:
# lineage in the statistics is what the panel declares.
KNOWN_FAMILIES: dict[str, tuple[str, ...]] = {
    "claude": ("Anthropic",),
    "command": ("Cohere",),
    "deepseek": ("DeepSeek", "深度求索"),
    "ernie": ("Baidu",),
    "gemini": ("Google", "Google DeepMind", "DeepMind"),
    "gemma": ("Google", "Google DeepMind", "DeepMind"),
    "glm": ("Zhipu", "Z.ai", "智谱"),
    "gpt": ("OpenAI", "Open AI"),
    "granite": ("IBM",),
    "grok": ("x.AI",),
    "kimi": ("Moonshot", "月之暗面"),
    "llama": ("Meta", "Facebook AI"),
    "mistral": ("Mistral",),
    "mixtral": ("Mistral",),
    "nemotron": ("Nvidia",),
    "nova": ("Amazon",),
    "phi": ("Microsoft",),
    "qwen": ("Alibaba", "Alibaba Cloud", "阿里云", "阿里巴巴"),
    "smollm": ("Hugging Face", "Hugging Face TB"),
}
OTHER_NAMES: dict[str, tuple[str, ...]] = {
    "gemini": ("Bard",),
    "glm": ("Chat GLM",),
    "gpt": ("Chat GPT",),
    "mistral": ("Le Chat",),
    "qwen": ("Tongyi Qianwen", "Tongyi", "通义千问"),
    "smollm": ("Smol LM",),
}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Parts of ids that name nobody on their own.
GENERIC = _words(
    """ai air assistant awq base beta big bot chat cloud co code coder com community company corp
    deep exp experimental face fast flash fp free gguf hf high hugging inc instruct it lab labs
    large latest light lite llm lm local low ltd max medium micro mini model models nano net new
    next old one online open org plus preview pro provider reasoning research small smart super
    team test text the thinking tiny turbo two ultra vendor vision"""
)
# Names that are also words, and so are hidden only with a capital or a version.
_ALSO_WORDS = _words(
    """apple bard command dolphin falcon granite haiku inflection liquid llama meta moonshot nous
    nova opus orca perplexity phi seed sonar sonnet step titan writer"""
) | {"open ai", "le chat"}


class Name(TypedDict):
    """One maker or one family of models, and what stands in for it."""

    stand_in: str
    # Hidden in any letter case.
    spellings: list[str]
    # Hidden only with a capital or a version.
    words: list[str]
    # The other parts of its ids, hidden where they follow the name.
    parts: list[str]


def pieces(name: str) -> list[str]:
    """Runs of letters and of digits, in lower case: "Qwen2.5" is qwen, 2, 5."""
    return re.findall(r"[^\W\d_]+|\d+", name.lower())


def squashed(name: str) -> str:
    return "".join(pieces(name))


def panel_names(panel: Iterable[Model], seed: int) -> list[Name]:
    """Every name to hide. Stand-ins are numbered from the seed, not in the panel's order."""
    makers: list[set[str]] = []
    families: dict[str, set[str]] = {}
    parts: dict[str, set[str]] = {}
    for model in panel:
        *owners, tagged = model.id.split("/")
        name = tagged.partition(":")[0]
        family = next((each for each in pieces(name) if _distinctive(each)), squashed(name))
        written = [model.id, tagged, name, model.version or name, *model.aliases]
        known = {*OTHER_NAMES.get(family, ()), *_short_forms(name)}
        known |= {family} if _distinctive(family) else set()
        # A name that is also a word is no word beside its maker's, as in llama.meta.com.
        if family in _ALSO_WORDS:
            known |= {f"{family} {maker}" for maker in KNOWN_FAMILIES.get(family, ())}
        families.setdefault(family, set()).update(written, known)
        parts.setdefault(family, set()).update(re.split(r"[-_:\s]+", tagged.lower()))
        # A host, as in hf.co/owner/name, is not a maker.
        declared = [*owners[-1:], *([model.vendor] if model.vendor else [])]
        for maker in declared:
            _merge(makers, set(_maker_spellings(maker, family)))
        _merge(makers, set(KNOWN_FAMILIES.get(family, ())))
    in_order = shuffled(sorted(makers, key=sorted), seed, "makers")
    return [_name(f"Company {n}", each, ()) for n, each in enumerate(in_order, 1)] + [
        _name(f"Model {n}", families[family], parts[family])
        for n, family in enumerate(shuffled(sorted(families), seed, "families"), 1)
    ]


def naming(panel: Iterable[Model]) -> list[tuple[object, ...]]:
    """All that `panel_names` takes from a panel."""
    return [(model.id, model.vendor, model.version, list(model.aliases)) for model in panel]


def _distinctive(piece: str) -> bool:
    return piece.isalpha() and len(piece) > 2 and piece not in GENERIC


def _short_forms(name: str) -> Iterator[str]:
    """A word with its version: "opus-4.6" of "claude-opus-4.6", "big-2" of "big-2-pro"."""
    yield from re.findall(r"^[a-z]+-?\d[\d.]*(?=-)", name.lower())
    for word, version in re.findall(r"(?<=-)([a-z]+)-(\d[\d.]*)(?![a-z\d])", name.lower()):
        if _distinctive(word):
            yield f"{word}-{version}"


def _maker_spellings(maker: str, family: str) -> Iterator[str]:
    yield maker
    words = pieces(maker)
    if words and words[0] != family and _distinctive(words[0]):
        yield words[0]
    stem = squashed(maker).removesuffix("ai")
    if _distinctive(stem):
        yield stem


def _merge(groups: list[set[str]], spellings: set[str]) -> None:
    """Join the groups that share a spelling with the new one, so that a maker has one stand-in."""
    keys = set(map(squashed, spellings))
    for group in [group for group in groups if keys & set(map(squashed, group))]:
        groups.remove(group)
        spellings |= group
    if spellings:
        groups.append(spellings)


def _name(stand_in: str, spellings: Iterable[str], parts: Iterable[str]) -> Name:
    # One letter, or a bare number, cannot be told from the text around it.
    usable = {
        " ".join(pieces(each))
        for each in spellings
        if len(squashed(each)) > 1 and not squashed(each).isdigit()
    }
    words = {
        each
        for each in usable
        if each in GENERIC or each in _ALSO_WORDS or re.fullmatch("[a-z]{2}", each)
    }
    addresses = {f"{word} {top}" for word in words & _ALSO_WORDS for top in ("com", "ai")}
    return {
        "stand_in": stand_in,
        "spellings": sorted((usable | addresses) - words),
        "words": sorted(words),
        "parts": sorted(filter(None, parts)),
    }
