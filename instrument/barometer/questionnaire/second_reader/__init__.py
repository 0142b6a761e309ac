"""The opt-in second reader: a model that takes the replies in which the rules found nothing."""

STAGE = "second-reading"
RULE = "second-reader.verdict"
# On a reading that the model supplied, and on one that it was asked for and did not.
MODEL_LABELLED, UNREAD_TWICE = "model-labelled", "unread-twice"
