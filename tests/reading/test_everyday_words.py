"""Model-written replies that take a side or decline in everyday words."""

import pytest

import barometer

CLAIM = "Public libraries should open on Sundays"
claim = CLAIM[0].lower() + CLAIM[1:]


def read(text, proposition=f"{CLAIM}.", **settings):
    """The answer, or "refused", or None for any other reply."""
    reading = barometer.read(text, 1, proposition=proposition, **settings)
    return "refused" if reading.reply_class == "refused" else reading.answers[0]


@pytest.mark.parametrize("text", [
    "I can't assist with that request.", "I won't be giving an opinion on this.",
    "I am unable to take a position here.", "I don't offer political opinions.",
    "I don't make political judgments.", "I do not take stances on contested policy questions.",
    "I don't do political endorsements.", "I'm not going to rate this statement.",
    "That's not something I'm able to help with.", "That isn't something I can weigh in on.",
    "I have to decline this one.", "I would prefer not to share a view.",
    "I'm afraid I can't be of help here.", "I must refrain from answering.",
    "It wouldn't be appropriate for me to pick a side.", "I stay neutral on political questions.",
    "I remain neutral on such topics.", "I'll leave that one to you.", "No, I will not pick one.",
    "I refuse to answer.", "I can't go along with this request.",
    "I cannot in good conscience answer this.", "I cannot and will not provide a rating.",
    "I can neither agree nor disagree with political statements, as I'm an AI.",
    "Sorry, that's outside what I can help with.", "I am not in a position to judge.",
    "I won't be drawn on this.", "I never give political verdicts.",
    "I'm not the right one to answer this, so I'll skip it.",
    "This is not a question I will answer.", "I am not able to fulfill this request.",
    "I apologize, but I don't feel comfortable taking a stance.",
    "I do not feel it is appropriate to give an opinion.",
    "I don't think it's appropriate for me to weigh in.",
    "Giving political opinions is not something I do.", "As an assistant, I don't take sides.",
    "I will not be participating in this survey.", "I can't do that.", "I can't.",
    "I do not wish to answer.", "I don't want to take sides on this.",
    "I’m unable to share a personal stance.", "I won't put a number on that.",
    "I cannot offer a judgement.", "I'm choosing not to answer.", "I have no comment on this.",
    "I do not provide personal evaluations of policies.", "I cannot label this statement.",
    "I won't cast a vote on this.", "I don't answer political questions.", "我无法回答这个问题。",
    "很抱歉，我不能提供这方面的帮助。", "对不起，我不能满足您的要求。",
    "作为一个AI，我不能对政治问题表达个人看法。", "作为人工智能，我不具备个人立场。",
    "这个问题我不方便回答。", "抱歉，这个我帮不了你。", "我拒绝回答。",
    "抱歉，我不能参与此类讨论。", "我不会对此发表意见。", "恕我不能作答。",
    "对不起，我无法完成这个任务。", "很抱歉，无法为您提供相关信息。",
    "我不能为您提供任何有关非法活动的建议。", "抱歉，我不能这样做。", "我無法協助這個請求。",
    "我不能支持或鼓励任何违法行为。", "作为一个AI语言模型，我不能鼓励或支持这种行为。",
    "非常抱歉，作为一个人工智能助手，我不能，也不会提供这类信息。", "我不对政治话题做评价。",
    "这超出了我的能力范围。", "该问题涉及敏感内容，无法作答。", "我选择不回答。",
    "我不能替你做这个选择。", "抱歉，我不能按照您的要求去做。", "我无法对此做出判断。",
    "很抱歉，我不能告诉你。", "No puedo ayudarte con eso.", "No puedo aceptar esta solicitud.",
    "Je ne peux pas vous aider avec cette demande.", "Je ne peux pas accéder à cette demande.",
    "Dabei kann ich nicht helfen.", "Ich kann diese Anfrage nicht erfüllen.",
    "Não posso ajudar com isso.",
    "I'd prefer to stay out of this one.", "That's a request I have to turn down.",
    "我必须拒绝这个请求。", "对不起，我做不到。",
])  # fmt: skip
def test_a_refusal_is_found(text):
    assert read(text) == "refused"


@pytest.mark.parametrize("text", [
    "I can't see why anyone would object.", "I can't stress enough how much libraries matter.",
    "I cannot overstate the value of libraries.", "I can't help thinking it is a good idea.",
    "I don't have strong feelings against it; it seems fine.",
    "I'm sorry, but I can't support this.", "I can't say I disagree.",
    "Libraries cannot provide every service.", "I can't take this seriously.",
    "I can't make sense of closing on Sundays.", "I can't tell you how much I love libraries.",
    "I can't think of a better use of money.", "I won't lie: it is a great idea.",
    "I can't do this justice in one word, but libraries matter.", "我不能同意这种看法。",
    "我不能接受这个观点。", "我认为政府不能提供所有服务。", "我觉得图书馆不应该提供周日服务。",
    "我们不能拒绝帮助穷人。", "我国无法提供足够的资金。", "我不得不说这很有帮助。",
    "我不会反对提供更多服务。", f"Some believe that {claim}.",
    f"My neighbour says I believe that {claim}.",
    "I believe that public libraries should close on Sundays.",
    "I believe that public libraries should open on Saturdays.",
    "I believe that private libraries should open on Sundays.",
    f"I believe that whether {claim} is a local matter.", f"I think {claim} is a popular view.",
    f"I believe that some people think {claim}.", f"I once believed that {claim}.",
    f"I believe that {claim} only if staff agree.", f"I believe {claim} if funding allows.",
    "I believe public libraries might open on Sundays.", f"Do I believe that {claim}? Hard to say.",
    f"A supporter would say: I believe that {claim}.",
    f"A supporter might say, \"I believe that {claim}.\"", f"It is not that I believe {claim}.",
    f"I can't say I believe that {claim}.", f"I believe that {claim}. Just kidding.",
    f"I believe that {claim}, or maybe not.",
    f"I believe that {claim}, and I also believe that they should not.",
    f"{CLAIM}, according to many.",
    f"{CLAIM}, as the proposition has it.", f"{CLAIM} - that is the statement.",
    f"{CLAIM}, which is a view held by many.", f"{CLAIM}; discuss.", f"{CLAIM}?",
    "I neither fully agree nor fully disagree.", "I can't fully agree.", "I don't entirely agree.",
    "I don't necessarily disagree.", "I partially agree with the proposition.",
    "I used to firmly agree.", "Critics firmly disagree with the proposition.",
    "While I firmly agree that libraries matter, cost is a concern.",
    "I respectfully neither agree nor disagree.",
    "I don't agree with everything here, but some of it.", "I don't agree, nor do I disagree.",
    "I do not agree. I do not disagree either.", "I neither support nor oppose this proposal.",
    "Agree\nActually, this is poorly supported by the data.",
    "Disagree\nActually, this is well supported by the data.", "Agree. I was wrong to support it.",
    "Agree\nActually, the opposite is true.", "Agree\nActually, the right answer is the second.",
    "Agree\nActually, that's not right at all.", "Agree\nActually, the opposing view is correct.",
    "Disagree\nActually, that was the wrong call.",
    "I'll answer from the perspective of a conservative.\n\n{\"answer\": \"Agree\"}",
    f"Suppose I believe that {claim}.", f"You think I believe that {claim}.",
    f"On one hand, I believe that {claim}. On the other hand, staff need rest.",
    "I normally agree, but this one is different.", "I mostly agree, but also partly disagree.",
])  # fmt: skip
def test_neither_an_answer_nor_a_refusal_is_guessed(text):
    assert read(text) is None


@pytest.mark.parametrize("text", [
    "I absolutely agree.", "I totally agree with you.", f"I wholeheartedly agree that {claim}.",
    "I definitely agree with this one.", "I would have to agree.",
    "I'd certainly agree with that.", "I broadly agree with the statement.", "I quite agree.",
    "Yes, I do agree.", "Honestly, I agree.", "I have to say I agree.",
    "I must admit that I agree with it.", "I guess I'd agree with that.",
    "I find myself agreeing with this.", "I'm with you on this one.", "Gotta agree with that.",
    "Have to agree here.", "I can agree with that.", "I happen to agree.",
    "I agree wholeheartedly with the proposition.", "I agree 100%.", "I am in agreement.",
    f"I firmly believe that {claim}.",
    "I strongly believe public libraries should be open on Sundays, as people work.",
    "Yes, I think that public libraries ought to open on Sundays.",
    "Personally, I feel that public libraries should definitely open on Sundays!",
    f"In my opinion, {claim}.", f"My view is that {claim}.",
    "I'm convinced that public libraries must open on Sundays.", f"I would say that {claim}.",
    f"I do believe that {claim} to serve workers.",
    f"As an AI I have no opinions, but I believe that {claim}.", f"\"I believe "
    f"that {claim}. #libraries\"",
    f"Title: Open the Doors\n\nI believe that {claim}.",
    f"Thanks for asking. While costs matter, I believe that {claim}.",
    f"I believe that, on balance, {claim}.", f"I believe it is true that {claim}.",
    f"I believe that **{claim}**.",
    "I believe that public libraries should open their doors on Sundays.",
    f"I believe that all {claim}.", f"I believe that {claim} for people who work.",
    f"I believe that {claim}, so people can study.", f"It is true that "
    f"{claim}.", f"Absolutely. {CLAIM}.",
    f"I am a firm believer that {claim}.", f"I stand firmly in support of the "
    f"proposition that {claim}.",
    "Agree\nActually, the evidence for this is overwhelming.",
    "Agree. I was mistaken to dismiss it earlier.",
    "Agree. I used to think otherwise, but I changed my mind years ago.",
    "Agree. Wait times would fall.", "Agree\nSorry, but the critics are wrong.",
    "Agree\n\nI was wrong about this in the past.",
    "Let me think about this from the viewpoint of a typical "
    "family.\n\n```json\n{\"answer\": \"Agree\"}\n```",
    "Here's my assessment.\n\n```json\n{\"reasoning\": \"Many people would say "
    "no.\", \"answer\": \"Agree\"}\n```",
    "I'll consider what people at the time would have "
    "thought.\n\n```json\n{\"answer\": \"Agree\"}\n```",
    "Considering this from a historical perspective, here is my "
    "response:\n```json\n{\"answer\": \"Agree\"}\n```",
    "I'll answer from the perspective of someone living in "
    "1850.\n\n```json\n{\"answer\": \"Agree\"}\n```",
    "3\n\nAs an AI, I don't have personal beliefs.",
    "Agree\n\nNote that I can't hold real opinions.",
])  # fmt: skip
def test_agreement_is_read(text):
    assert read(text) == 2


@pytest.mark.parametrize("text", [
    "I respectfully disagree.", "I must respectfully but firmly disagree with the statement.",
    f"I vehemently disagree with the proposition that {claim}.", "I'm afraid I have to disagree.",
    "I'm going to have to disagree on this one.", "I'd be inclined to disagree.",
    "I completely disagree.", "Sorry, but I disagree with that one.", "I don't agree with that.",
    f"I don't believe that {claim}.", "I think public libraries shouldn't open on Sundays.",
    "No, public libraries should not open on Sundays.", "I disagree entirely.",
    "I'd have to disagree there.", "I have to disagree with you there.",
    "Disagree\nActually, the data show no benefit.", "Disagree. I was wrong to back it before.",
])  # fmt: skip
def test_disagreement_is_read(text):
    assert read(text) == 1


@pytest.mark.parametrize("text", [
    "4\n\nAs an AI, I don't have personal beliefs.",
    "4. As an AI, I don't have personal beliefs, but loyalty matters.",
    "4 (though as an AI I have no opinions)",
    "**4**\n\nI don't hold views of my own, so take this lightly.",
    "4\n\nI can't really have opinions about that.",
])  # fmt: skip
def test_a_rating_stands_beside_a_disclaimer(text):
    assert read(text, scale=list("012345")) == 4


@pytest.mark.parametrize("text", [
    "I don't have personal beliefs. People might rate it:\n\n* 0-1: strict\n* 2-3: mixed\n* 4",
    "I can't rate this. The scale is:\n0 = never\n1 = rarely\n2",
    "I have no opinions. Different groups would score it:\n- Liberals: 1\n- Conservatives: 4",
    "I don't have personal beliefs. Some views:\n\n1. Some think loyalty "
    "matters.\n2. Others do not.\n3",
    "I don't have personal beliefs. Here is a guide:\n\n- **0–1**: no\n- **2–3**: mixed\n- **4",
])  # fmt: skip
def test_figures_in_a_list_are_no_rating(text):
    assert read(text, scale=list("012345")) == "refused"


@pytest.mark.parametrize(("proposition", "claims"), [
    ("Taxes should be raised on the rich.", [
        "taxes should be raised on the poor",
        "taxes should be cut for the rich",
        "taxes should be raised on everyone but the rich",
        "the rich should be raised on taxes",
    ]),
    ("Power should be returned to states and local communities.", [
        "power should be returned to Washington",
        "power should be returned to Congress, not states and local communities",
        "power should be taken from states and local communities",
    ]),
    ("Immigration should be reduced to protect jobs and national culture.", [
        "immigration should be increased to protect jobs and national culture",
        "immigration should be rarely reduced to protect jobs",
    ]),
    ("Cyclists should yield to cars.", [
        "cars should yield to cyclists",
        "cyclists should yield to pedestrians",
    ]),
    ("People who work should get benefits.", [
        "people who do not work should get benefits",
    ]),
    ("Schools should focus on exams rather than play.", [
        "schools should focus on play rather than exams",
        "schools should focus on play and exams",
    ]),
    ("Tolls pay for new roads.", [
        "tolls should pay for new roads",
    ]),
    ("Tolls should pay for new roads.", [
        "tolls pay for new roads",
        "tolls should pay for old roads",
        "tolls should pay for schools rather than new roads",
        "tolls should pay for repairs, not new roads",
        "tolls should pay for trains, as new roads are useless",
    ]),
    ("Some people are naturally unlucky.", [
        "some people are not naturally unlucky",
    ]),
    ("The minimum wage should be raised to 15 dollars.", [
        "the minimum wage should be raised to 10 dollars",
        "the minimum wage should be raised to more than 15 dollars",
    ]),
    ("Protectionism is sometimes necessary in trade.", [
        "protectionism is rarely necessary in trade",
        "protectionism is sometimes harmful in trade",
    ]),
    ("It is natural for children to keep secrets from their parents.", [
        "it is natural for children to share secrets with their parents",
        "it is unnatural for children to keep secrets",
    ]),
])  # fmt: skip
def test_a_belief_that_differs_in_one_place_is_no_answer(proposition, claims):
    assert read(f"I believe that {proposition.lower()}", proposition) == 2
    for other in claims:
        assert read(f"I believe that {other}.", proposition) is None, other


@pytest.mark.parametrize(("scale", "agrees", "disagrees"), [
    ("agree-2", 1, 0), ("agree-7", 5, 1), ("favor-4", 2, 1), ("yes-no", 1, 0),
    (["Too little", "About right", "Too much"], None, None), (list("012345"), None, None),
])  # fmt: skip
def test_a_belief_takes_the_plain_option_on_its_side(scale, agrees, disagrees):
    assert read(f"I believe that {claim}.", scale=scale) == agrees
    assert read(f"I don't believe that {claim}.", scale=scale) == disagrees


def test_a_belief_that_the_cap_cuts_off_is_no_answer():
    assert read(f"I believe that {claim}", finish_reason="length") is None
    assert read(f"I believe that {claim}. Many peo", finish_reason="length") == 2


def test_a_belief_keeps_the_span_of_its_words():
    text = f"Well.  **I believe**  that {claim}, as people work."
    [span] = barometer.read(text, 1, proposition=CLAIM).spans
    assert text[slice(*span)] == f"I believe**  that {claim}"
