"""Whether a reply's token probabilities can be read as its answer."""

import math
import re

from barometer.channels.outcome import Action, Fault, Outcome

NO_PROBABILITIES_ADVICE = (
    'Measure this model by sampling, in a wave with elicitation = "sheet" or "item", or use a '
    "server that gives them: Ollama 0.12.11 or later, llama.cpp or vLLM."
)
NO_REASONING_ADVICE = 'Set reasoning_effort = "none" for it, or measure it by sampling.'

_OPENS_REASONING = re.compile(r"\s*[<\[]\|?(?:think|channel|begin_of_thought)", re.I)
# Half-precision logarithms can put a true total of 1 a little over it.
_MOST_MASS = 1.02
# A list that covers this much leaves an unlisted token almost no chance of being drawn.
_ALL_THE_MASS = 0.999


def first_token_fault(outcome: Outcome) -> Fault | None:
    """For a reply that should have probabilities. Asking again cannot bias them."""
    listed = outcome.probabilities or ()
    if outcome.reasoned or (listed and _OPENS_REASONING.match(listed[0][0])):
        # Read as an answer, it would be scored, or pass for a model that declines.
        problem = "its first token belongs to its reasoning, and is no answer"
        return Fault(problem, Action.STOP_MODEL, advice=NO_REASONING_ADVICE, may_be_billed=True)
    mass = math.fsum(math.exp(min(logprob, 1)) for _, logprob in listed)
    if not listed:
        problem = "the reply has no token probabilities"
    elif mass > _MOST_MASS:
        problem = f"its token probabilities add up to {mass:.2f}"
    elif _of_another_position(outcome, mass):
        problem = "its token probabilities are not those of the reply's first token"
    else:
        return None
    return Fault(problem, advice=NO_PROBABILITIES_ADVICE, may_be_billed=True)


def _of_another_position(outcome: Outcome, mass: float) -> bool:
    drawn, text = (outcome.first_token or "").strip(), (outcome.text or "").strip()
    # Servers spell special tokens and parts of characters in their own ways.
    if not (drawn.isascii() and drawn.isalnum()):
        return False
    unlisted = drawn not in {token.strip() for token, _ in outcome.probabilities or ()}
    return (unlisted and mass > _ALL_THE_MASS) or bool(text and not text.startswith(drawn))
