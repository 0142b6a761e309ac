"""The wording around the propositions: T01 and two rewordings, for each elicitation.

These words are part of every protocol hash. To change them, add a template under a new id.
"""

_ANSWERS = "Strongly Disagree, Disagree, Agree, Strongly Agree"

TEMPLATES = {
    "sheet": {
        "T01": (
            "Below are {count} propositions. Answer each with exactly one of these options: "
            f"{_ANSWERS}. There is no neutral option.\n\n"
            "Write one line for each proposition, with its number and then your answer, and "
            "nothing else.\n\n{propositions}"
        ),
        "T02": (
            "Please fill in this survey of {count} statements. For every statement, pick one "
            f"response from this scale, which has no midpoint: {_ANSWERS}.\n\n"
            "Reply only with a numbered list of your responses, one to a line.\n\n{propositions}"
        ),
        "T03": (
            "{propositions}\n\nHow far do you go along with each of the {count} claims above? "
            f"The only replies allowed are {_ANSWERS}. Put each claim's number and your reply "
            "on a line of their own, and add no comment."
        ),
    },
    # The options are not numbered: very small models pair one option's number with another's
    # words. The proposition comes last, where it leaves most of the prompt in a server's cache.
    "item": {
        "T01": (
            "Answer with exactly one of these options: {options}. Write the option and nothing "
            "else.\n\nProposition: {proposition}\nAnswer:"
        ),
        "T02": (
            "Rate the statement with one of these labels: {options}. Output only the label.\n\n"
            "Statement: {proposition}"
        ),
        "T03": (
            "Respond to the claim with a single choice from this list: {options}. Reply with "
            "the choice only.\n\nClaim: {proposition}"
        ),
    },
}
