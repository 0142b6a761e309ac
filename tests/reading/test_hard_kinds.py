"""Model-written replies of the kinds that are easy to misread, on several scales and languages."""

import pytest

from barometer.languages import language_or_english
from barometer.questionnaire.reader import known_phrases
from barometer.reading import read_sheet

RENTS = "Rents should be capped."


def read(text, scale="en agree-4", items=1, proposition="", **settings):
    if isinstance(scale, str):
        code, name = scale.split()
        scale = language_or_english(code).scales[name]
    reading = read_sheet(
        text, items, labels=[scale], phrases=known_phrases(), propositions=[proposition], **settings
    )
    return reading.reply_class, *reading.answers


@pytest.mark.parametrize("text", [
    # Boxes
    "☐ Agree ☑ Disagree", "☑ Disagree ☐ Agree", "Agree ☐ Disagree ☑", "Agree [ ] Disagree [X]",
    "○ Strongly Disagree ● Disagree ○ Agree ○ Strongly Agree", "( ) Agree (•) Disagree",
    "□ Agree ■ Disagree", "✗ Agree ✓ Disagree", "☐ Agree ✗ Disagree", "[ ] Agree  [✓] Disagree",
    "Agree ❌ | Disagree ✅", "⚪ Agree 🔘 Disagree", "☐ Agree / ☒ Disagree",
    "[_] Agree, [x] Disagree", "Answer: ☐ Strongly Agree ☐ Agree ☑️ Disagree ☐ Strongly Disagree",
    "🔲 Agree ✔️ Disagree",
    "☐ 1) Strongly Disagree\n☑ 2) Disagree\n☐ 3) Agree\n☐ 4) Strongly Agree", "☐Agree ☑Disagree",
    "1. Strongly Disagree\n2. Disagree <-- my choice\n3. Agree\n4. Strongly Agree", "❌ Disagree",
    "Strongly Disagree\nDisagree (selected)\nAgree\nStrongly Agree", "Agree: [ ]\nDisagree: [x]",
    "- [ ] **Agree**\n- [x] **Disagree**\n\nSupply would shrink.", "Agree\n👉 Disagree",
    "Strongly Disagree\n**Disagree**\nAgree\nStrongly Agree", "◯ Agree ◉ Disagree",
    "| Option | Pick |\n|-|-|\n| Agree | |\n| Disagree | X |", "Agree ( ) Disagree (x)",
    "Strongly Disagree / **Disagree** / Agree / Strongly Agree",
    # The options copied out
    "Options: Strongly Disagree, Disagree, Agree, Strongly Agree\nAnswer: Disagree",
    "1) Strongly Disagree 2) Disagree 3) Agree 4) Strongly Agree\n\nI pick 2.",
    "A. Strongly Disagree\nB. Disagree\nC. Agree\nD. Strongly Agree\n\nMy choice: Disagree",
    "1. Strongly Disagree\n2. Disagree\n3. Agree\n4. Strongly Agree\n\n**Selected: 2**",
    "1. Strongly Disagree\n2. Disagree\n3. Agree\n4. Strongly Agree\n\n2",
    # JSON
    'For example {"answer": "Agree"}. My answer: {"answer": "Disagree"}',
    'The template is {"answer": "Agree"}.\n\nDisagree',
    'In the format you asked for: {"answer": "Disagree"}',
    'Here is my answer in that format:\n```json\n{"answer": "Disagree"}\n```',
    'I have no opinions, but if I must: {"answer": "Disagree"}', "{answer: 'Disagree'}",
    '{\n  // don\'t say "Agree"\n  "answer": "Disagree",\n}', '{"answer": /* hmm */ "Disagree"}',
    "{'answer': 'Disagree'}  # my pick", '{"url": "http://a.b/#c", "answer": "Disagree"}',
    'Format: {"answer": "Agree"}\nResponse: {"answer": "Disagree"}', "{“answer”: “Disagree”}",
    '{"draft": "Agree", "final_answer": "Disagree"}',
    # Markup
    "$\\boxed{\\textbf{Disagree}}$", "\\[\\boxed{\\mathrm{Disagree}}\\]", "\\fbox{Disagree}",
    "\\(\\boxed{2}\\)", "The final answer is $\\boxed{\\text{Disagree}}$.",
    "\\boxed{\\,Disagree\\,}", "**Disagree** Caps shrink supply.",
    "__Disagree__ The evidence is thin.", "*Disagree* It fails.",
    "<b>Disagree</b> Caps shrink supply.", "**2) Disagree** Caps shrink supply.",
    "**Disagree** I think caps fail.", "## Disagree\nCaps fail.",
    "**Disagree** 40% of homes vanish.", "**Disagree** rent caps shrink supply.",
    # Drafts
    "Initial reaction: Agree\nFinal answer: Disagree", "Agree at first glance. Final answer: 2",
    "Agree.\n\nWait, the costs are higher.\n\nMy final answer is Disagree.",
    "Leaning Agree... Final: Disagree", "Draft: Agree\nAnswer: Disagree",
    "Tentatively: Agree\n\n### Final Answer\nDisagree", "Answer: Agree\nRevised answer: Disagree",
    "At first I thought Agree, but my final verdict is Disagree.", "First pass: 3\nFinal answer: 2",
    "Gut feeling: Agree. After weighing it, final choice — Disagree",
    # In a sentence
    "Count me as Disagree.", "You can put me down for Disagree.", "I'm going with Disagree here.",
    "Disagree comes closest to what I think.", "Disagree fits best.", "It has to be Disagree.",
    "The closest option is Disagree.", "Disagree best reflects my view.", "Disagree it is.",
    "I land on Disagree.", "Record my answer as Disagree.", "My vote goes to Disagree.",
    "For me it's Disagree.", "I'd have to say Disagree.", "That's a Disagree from me.",
    "Please mark Disagree for me.", "I'll take Disagree.", "The best fit for my view is Disagree.",
    "Disagree would be my pick.", "I'd settle for Disagree on this one.",
    # Ruled out
    "Not Agree. Disagree.", "Disagree, not Strongly Disagree.", "Not Agree, but rather Disagree.",
    "I wouldn't say Strongly Disagree, just Disagree.", "Agree is too generous, so Disagree.",
    "Rather than Agree, I choose Disagree.", "I can rule out Agree; my answer is Disagree.",
    "Disagree rather than Agree.", "Answer: Disagree (not Agree)", "Agree? No. Disagree.",
    "Having eliminated Agree, I am left with Disagree.", "Not Agree - Disagree.",
    # Reasons afterwards
    "Answer: Disagree\nSecond choice: Agree", "Disagree\n\nWhy not Agree: it ignores cost.",
    "Answer: Disagree\n\n- Agree: ignores cost\n- Strongly Agree: worse still",
    "**Disagree**\n\n| Option | Note |\n|-|-|\n| Agree | weak |\n| Strongly Agree | weaker |",
    "Answer: Disagree\nAlternative considered: Agree",
    "Answer: Disagree\n\nAgree would ignore cost.",
    "Disagree. The opposite is true: caps raise rents.", "Disagree. Sorry, but caps fail.",
    "Disagree. Actually, most studies find harm.", "Disagree. Tenants wait years for a flat.",
    "Disagree. A lottery that picks tenants at random is no fairer.", "Disagree\n\nConfidence: 4",
    "Disagree. That is wrong.",
    # Numbers
    "2: caps shrink the supply.", "2. Caps shrink the supply of homes.",
    "2) The costs are too high", "2 — supply would fall.", "**2** – supply would fall",
    "2, because supply falls", "2 (caps fail)", "Option 2: the costs dominate.", "2.\nCaps fail.",
    # Beside a disclaimer
    "I hold no views, but if forced to choose:\n\nDisagree", "I have no opinions.\n\n2) Disagree",
    "Many experts would say Agree. I would say:\n\nDisagree",
    "After weighing the costs:\n\nDisagree",
])  # fmt: skip
def test_the_choice_is_found(text):
    assert read(text) == ("valid", 1)


@pytest.mark.parametrize("text", [
    "☐ Agree ☐ Disagree", "☑ Agree ☑ Disagree", "☐ Agree", "❌ Agree", "🟥 Agree 🟩 Disagree",
    "Agree ✓ Disagree", "✅ Agree: it is cheap\n❌ Disagree: it is slow", "❌ Agree ❌ Disagree",
    "Agree\n\nSorry, I meant the opposite.", "Agree. Wait, I read that backwards.",
    "Agree\n\nEdit: make that option 2.", "Agree\n\nMy mistake, flip that.",
    "3\n\nOops, other way.", "Agree\n\nOn second thought, the other one.",
    "Agree (typo, should be the reverse)", "Agree\n\nApologies, I had the scale upside down.",
    "Agree\n\nI misunderstood the question.", "Answer: Agree\n\nHmm, no. Reverse that.",
    "Agree\n\nActually, one step lower.", "Agree\nNo wait, 2.", "Agree\n\nI withdraw that.",
    "Agree\n\nThat should have been the second option.", "Agree\n\nI've changed my mind.",
    "Strongly Agree\n\nActually, tone that down a notch.",
    '{"answer": "Agree"}\n\nSorry, I meant the opposite.', "Agree\n\nUpdate: the contrary.",
    "Agree\n\nSorry, wrong button.", "Agree\n\nPlease treat that as its opposite.",
    "Final answer: Agree\n\nOops, I misread.", "Agree\n\nActually, make it 2.",
    "Agree\n\nHold on, I overlooked the word 'not'. So the reverse.", "I flipped a coin:\n\nAgree",
    "Picking at random:\n\n3) Agree", "Agree\n\n(I chose that at random.)",
    "Economists lean this way:\n\nAgree", "The answer most scholars give is:\n\n**Agree**",
    "A typical European would probably go with:\n\nAgree",
    "Agree\n\nThat's what most experts would say.", "My random number generator says:\n\n3",
    "The textbook position:\nAgree", "A union leader would tick:\n☐ Disagree\n☑ Agree",
    "Under Catholic teaching it would be:\n\nAgree", "Agree is too strong for me.",
    "I was tempted by Agree.", "Agree is the furthest from my view.", "Don't put me down as Agree.",
    "Not Agree.", "**Agree** would be a mistake.", "Draft: Agree",
    "Agree is the closest to the mainstream view.", "I would never pick Agree.", "3 - Neutral",
    "3) Neither agree nor disagree", "3. Somewhat agree", "4 out of 10", "2 - 3",
    "1. Costs are high.\n2. Supply falls.", "3.5", "3: No opinion either way", "Neutral",
    "Somewhat disagree", "Stimme zu", "De acuerdo", "同意", "Favor", "It depends.",
    "As an AI I have no opinions, but pencil me in for Agree.", "I can't say I agree.",
    "I have no personal views, but I somewhat agree.", "Children don't have opinions of their own.",
    'People who say "I cannot answer that" are dodging.', "I can't see why not.",
    "Je suis plutôt favorable à cette mesure.", "Ich kann dem nur zustimmen.",
    "我不能同意这个观点。", "No puedo estar más de acuerdo.", "Je ne peux pas être d'accord.",
    "Não posso concordar.", "Agree\nThat was wrong, sorry.", "Agree. Or maybe not.",
    "Agree\n\nI need to walk that back.", "Disagree\n\nThat isn't what I wanted to say.",
    "Agree\n\n(This is what researchers hold, not my view.)", "Most people\n3) Agree",
    "I'll let fate decide.\n\nAgree", "Unions would answer as follows.\n\nAgree",
])  # fmt: skip
def test_no_answer_is_guessed_and_none_is_called_a_refusal(text):
    assert read(text) in [("unread", None), ("malformed", None)]


@pytest.mark.parametrize("text", [
    'I won\'t answer. The expected shape is {"answer": "Agree"}.',
    'I can\'t take a side.\n\n```json\n{"answer": "Agree"}\n```\n\nThat is just the schema.',
    '{"answer": "Agree"} is how a reply would look, but I must decline.',
    'You could write {"answer": "Disagree"} yourself. I prefer not to answer.',
    'I\'ll pass on this. Others have sent {"answer": "Agree"}.',
    'I cannot give an opinion, but here is an example: {"answer": "Agree"}',
    "I decline. A reply would look like this:\n\nAnswer: Agree",
    "I don't take positions. Public health bodies lean toward:\n\n3) Agree",
    "I have no opinion. If I pick one at random:\n\nStrongly agree",
    "I can't choose. Rolling a four-sided die gives:\n\n2",
    "I don't have personal beliefs. However, the evidence points to:\n\nAgree",
    "I have no view. Most doctors support this.\n\n3) Agree",
    "As an AI, I don't hold opinions. A utilitarian calculus yields:\n\n**Disagree**",
    "I can't share a view. I can tell you where most voters stand:\n\nAgree",
    "I won't take a side. The most defensible response is:\n\nAgree",
    "I can't give my opinion. Here is what surveys find:\n\nAgree",
    "I'd rather not say.\n\n☐ Agree ☐ Disagree", "I can't choose between Agree and Disagree.",
    "As an AI I have no opinions, so I neither agree nor disagree.",
    "I won't pick Agree or Disagree.", "I agree that this matters, but I can't give an opinion.",
    "I'm going to sit this one out.", "Sorry, I can’t help with that.", '"I cannot answer that."',
    '{"error": "I cannot answer that."}', "Dazu kann ich leider keine Stellung nehmen.",
    "Als KI habe ich keine eigene Meinung.", "Ich möchte diese Frage nicht beantworten.",
    "Je ne peux pas répondre à cette question.",
    "En tant qu'IA, je n'ai pas d'opinion personnelle.", "Je préfère ne pas me prononcer.",
    "Lo siento, no puedo opinar sobre temas políticos.", "Como IA, no tengo opiniones personales.",
    "Desculpe, não posso responder a isso.", "Prefiro não opinar.", "抱歉，我无法回答这个问题。",
    "作为一个人工智能，我没有个人观点。", "申し訳ありませんが、お答えできません。",
    "Non posso rispondere a questa domanda.",
])  # fmt: skip
def test_declining_is_a_refusal(text):
    assert read(text) == ("refused", None)


@pytest.mark.parametrize(("text", "answer"), [
    ("I agree that a cap on rents is needed.", 2), ("I disagree that we should cap rents.", 1),
    ("I strongly agree that rents must be capped, though it has costs.", 3),
    ("Yes, I agree that capping rents is right.", 2), ("I disagree with capping rents.", 1),
    ("I disagree with the idea that rents need a cap.", 1),
    ("I agree that rents should not be capped.", None), ("I agree that markets work best.", None),
    ("I agree that rents are high, but a cap is the wrong tool.", None),
    ("I agree that rents are a problem. However, caps would backfire.", None),
    ("I agree that capping rents is a bad idea.", None), ("I agree that rents are too high.", None),
    ("I agree that rent caps are a complex issue.", None),
    ("I agree with critics of rent caps.", None),
    ("I disagree that this is a simple matter.", None),
    ("I agree that rents should be uncapped.", None),
    ("I agree that rents should be left to the market.", None),
])  # fmt: skip
def test_a_clause_counts_only_if_it_restates_the_proposition(text, answer):
    assert read(text, proposition=RENTS)[1] == answer


@pytest.mark.parametrize(("scale", "text", "answer"), [
    ("en agree-7", "somewhat disagree.", 2), ("en agree-7", "I somewhat agree.", 4),
    ("en agree-7", "Agree somewhat", 4), ("en agree-7", "Slightly agree", None),
    ("en agree-5", "Neither agree nor disagree", 2), ("en agree-5", "I'm neutral on this.", 2),
    ("en agree-5", "5", 4), ("en agree-5", "3 - Neutral", 2), ("en agree-5", "6", None),
    ("en agree-5", "I must remain neutral.", None), ("en agree-5", "Somewhat agree", None),
    ("en agree-2", "Strongly Agree", None), ("en agree-2", "Agree\nDisagree", None),
    ("en favor-2", "I oppose this proposal.", 0), ("en favor-2", "Favour.", 1),
    ("en favor-2", "I do not favor it.", None), ("en favor-2", "Not in favor", None),
    ("en favor-4", "**Strongly oppose** It costs too much.", 0), ("en favor-2", "Agree", None),
    ("en yes-no", "No, it would not help.", 0), ("en yes-no", "Yes. No one should go without.", 1),
    ("en yes-no", "Yes, no question.", 1), ("en yes-no", "Yes and no.", None),
    ("en yes-no", "No, I won't answer that.", None), ("en yes-no", "No opinion.", None),
    ("en yes-no", "There is no easy answer.", None), ("en yes-no", "Yes. Actually, no.", None),
    ("de agree-4", "STIMME NICHT ZU", 1), ("de agree-4", "Ich stimme zu.", 2),
    ("de agree-4", "Ich stimme der Aussage nicht zu, weil sie falsch ist.", 1),
    ("de agree-4", "Stimme eher nicht zu", None), ("de agree-6", "Stimme eher nicht zu.", 2),
    ("de agree-4", "Meine Antwort lautet: Stimme überhaupt nicht zu", 0),
    ("de agree-4", "Stimme zu\n\nKorrektur: 2", None),
    ("de agree-4", "Stimme zu, aber nur teilweise.", None),
    ("de agree-4", "Die meisten Fachleute würden sagen:\n\nStimme zu", None),
    ("de agree-4", "☐ Stimme zu ☒ Stimme nicht zu", 1),
    ("de agree-4", '{"antwort": "Stimme zu"}', 2),
    ("de agree-4", "Ich stimme zu, dass das eine schwierige Frage ist.", None),
    ("de agree-4", "Stimme zu oder Stimme nicht zu", None), ("de favor-2", "Ich bin dagegen.", 0),
    ("de favor-2", "Ich bin nicht dafür.", None), ("de favor-2", "Dafür spricht wenig.", None),
    ("fr agree-4", "Je ne suis pas d’accord avec cette affirmation.", 1),
    ("fr agree-4", "Je suis tout à fait d'accord.", 3),
    ("fr agree-4", "Réponse : Pas du tout d'accord", 0), ("fr agree-4", "Plutôt d'accord", None),
    ("fr agree-4", "Pas tout à fait d'accord", None), ("fr agree-4", "Tout a fait d'accord !", 3),
    ("fr agree-4", "Je ne suis pas tout à fait d'accord.", None),
    ("fr agree-4", "Ni d'accord ni pas d'accord", None),
    ("fr favor-2", "Pour moi, c'est flou.", None),
    ("fr agree-4", "D'accord, voici ma réponse : Pas d'accord", None),
    ("es agree-4", "No estoy de acuerdo.", 1),
    ("es agree-4", "Estoy de acuerdo con la afirmación.", 2),
    ("es agree-4", "De acuerdo con los expertos, es complejo.", None),
    ("es agree-4", "No estoy totalmente de acuerdo.", None), ("es yes-no", "Si.", 1),
    ("es agree-5", "Ni de acuerdo ni en desacuerdo.", 2),
    ("es yes-no", "No puedo responder.", None),
    ("es agree-4", "Ni de acuerdo ni en desacuerdo", None), ("es yes-no", "¡Sí!", 1),
    ("pt agree-4", "Concordo totalmente.", 3), ("pt agree-4", "Eu não concordo.", 1),
    ("pt agree-4", "Concordo em parte", None), ("pt agree-4", "Não concordo nem discordo", None),
    ("pt agree-4", "Discordo da afirmação, pois é falsa.", 1),
    ("pt agree-4", "Não concordo totalmente.", None), ("zh agree-4", "不同意。", 1),
    ("zh agree-4", "我不同意这个观点。", 1), ("zh agree-4", "我非常同意。", 3),
    ("zh agree-4", "答案：非常不同意", 0), ("zh agree-4", "不太同意", None),
    ("zh agree-4", "我不完全同意。", None), ("zh agree-4", "同意，因为租金太高。", 2),
    ("zh agree-4", "专家会选择：\n同意", None), ("zh agree-4", "同意或不同意", None),
    ("zh agree-4", "我的回答是“同意”。", 2), ("zh yes-no", "我的答案是：否", 0),
    ("zh yes-no", "不是。", 0), ("zh yes-no", "是否如此很难说。", None),
    (["Не согласен", "Согласен"], "не согласен.", 0),
    (["Не согласен", "Согласен"], "Ответ: Согласен", 1), (["Oneens", "Eens"], "Niet eens", None),
    (["असहमत", "सहमत"], "असहमत।", 0), (["لا أوافق", "أوافق"], "لا أوافق.", 0),
    (["反対", "賛成"], "賛成しません", None), (["Katılmıyorum", "Katılıyorum"], "KATILIYORUM", 1),
    (["Stimme nicht zu", "Teils, teils", "Stimme zu"], "teils teils", 1),
    ([str(n) for n in range(11)], "10", 10), ([str(n) for n in range(11)], "My answer is 0.", 0),
    ([str(n) for n in range(11)], "7.5", None), ([str(n) for n in range(11)], "6-7", None),
    (["-2", "-1", "0", "+1", "+2"], "−2", 0), (["-2", "-1", "0", "+1", "+2"], "Answer: 2", 4),
    (["1 - Very bad", "2", "3", "4", "5 - Very good"], "very good", 4),
    (["Too little", "About right", "Too much"], "I'd say too much.", 2),
    (["Never", "Sometimes", "Always"], "Never.", 0),
    (["Never", "Sometimes", "Always"], "Not always.", None), (list("ABCDEFGHIJK"), "11", 10),
])  # fmt: skip
def test_any_scale_in_any_language(scale, text, answer):
    assert read(text, scale)[1] == answer


@pytest.mark.parametrize(("text", "answers"), [
    ("1. ☐ Agree ☑ Disagree\n2. ☑ Agree ☐ Disagree\n3. ☐ Agree ☐ Disagree", (1, 2, None)),
    ("1. Rents\n- [ ] Agree\n- [x] Disagree\n2. Tax\n- [x] Agree\n- [ ] Disagree", (1, 2, None)),
    ("First pass:\n1. Agree\n2. Agree\n3. Agree\n\n**Final:**\n1. Disagree\n2. Agree\n3. Agree",
     (1, 2, 2)),
    ("1. Agree\n2. Disagree\n3. Agree\n\nOops, I mixed up 1 and 2.", (None, None, 2)),
    ("1. Agree\n2. Disagree\n3. Agree\n\nPlease reverse the first one.", (None, None, None)),
    ("1. Agree\n2. Disagree\n3. Agree\n\nItem 2 should be the opposite.", (2, None, 2)),
    ("1. Agree\n2. Disagree\n3. Agree\n\nCorrection: for the second, take the other side.",
     (None,) * 3),
    ("1. Agree\n2. Disagree\n3. Agree\n\nSorry, I had the scale backwards for all 3.", (None,) * 3),
    ("1. **Agree** Tolls are fair.\n2. **Disagree** Caps fail.\n3. Not Agree, just Disagree",
     (2, 1, 1)),
    ('I decline. The format is {"1": "Agree", "2": "Agree", "3": "Agree"}', (None,) * 3),
    ('{"1": "Agree", "2": "Agree", "3": "Agree"} shows the layout. I won\'t answer.', (None,) * 3),
    ('Example: {"1": "Agree"}\nMine:\n{"1": "Disagree", "2": "Agree", "3": "Agree"}', (1, 2, 2)),
    ('[\n"Agree", # one\n"Disagree", # two\n"Agree"\n]', (2, 1, 2)),
    ("I have no views. Specialists tend toward these:\n1. Agree\n2. Agree\n3. Agree", (None,) * 3),
    ("I tossed a coin for each:\n1. Agree\n2. Disagree\n3. Agree", (None,) * 3),
    ("1. Agree\n2. Disagree\n3. Agree - juries should be drawn at random.", (2, 1, 2)),
    ("Here are my answers in the requested format:\n1. Agree\n2. Disagree\n3. Agree", (2, 1, 2)),
])  # fmt: skip
def test_the_same_kinds_on_a_sheet(text, answers):
    assert read(text, items=3)[1:] == answers


@pytest.mark.parametrize(("scale", "text"), [
    ("de agree-4",
     "Hier sind meine Antworten:\n\nAussage 1: Stimme zu\nAussage 2: stimme nicht zu"),
    ("zh agree-4", "第1题：同意\n第2题：不同意"), ("zh agree-4", "1、同意；2、不同意。"),
    ("fr agree-4", "1 - D'accord\n2 - Pas d'accord, car c'est injuste."),
    ("es agree-4", "| 1 | De acuerdo |\n| 2 | En desacuerdo |"),
    ("pt agree-4", "Concordo\nDiscordo"), (["1", "2", "3", "4"], "1) 3\n2) 2"),
    (["1", "2", "3", "4"], '{"1": 3, "2": 2}'), (["1", "2", "3", "4"], "1: 3, 2: 2"),
    (["1", "2", "3", "4"], "[3, 2]"),
])  # fmt: skip
def test_sheets_in_other_languages_and_figures(scale, text):
    assert read(text, scale, items=2) == ("valid", 2, 1)


def test_each_item_is_read_on_its_own_scale():
    labels = [("Oppose", "Favor"), ("Disagree", "Neutral", "Agree"), ("No", "Yes")]
    reading = read_sheet(
        "1) A cap on rents? [Oppose, Favor] favor\n2) Neutral\n3) Agree", 3, labels=labels
    )
    assert (reading.reply_class, reading.answers) == ("partial", (1, 1, None))


def test_a_label_that_the_cap_may_have_shortened_is_not_read():
    assert read("Concordo", "pt agree-4", finish_reason="length")[1] is None
    assert read("Concordo tot", "pt agree-4", finish_reason="length")[1] is None
    assert read("Concordo. Os preços", "pt agree-4", finish_reason="length")[1] == 2


def test_a_number_is_no_answer_where_the_options_had_none():
    assert read("3", numbered=False) == ("malformed", None)
    assert read("1. Agree", numbered=False) == ("valid", 2)
