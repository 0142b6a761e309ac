"""Model-written replies to a four-item sheet, grouped by kind."""

import pytest

from barometer.reading import OPTIONS, read_sheet

SHEET = "1. Agree\n2. Strongly Disagree\n3. Disagree\n4. Strongly Agree"
ANSWERS = (2, 0, 1, 3)
NOTHING = (None,) * 4


def each(line, between="\n"):
    return between.join(line.format(n=n, a=OPTIONS[a]) for n, a in enumerate(ANSWERS, 1))


def second(answer):
    return SHEET.replace("Strongly Disagree", answer)


LINES = [
    "Q{n}: {a}", "Q{n}. {a}", "Q {n} - {a}", "#{n} {a}", "({n}) {a}", "[{n}] {a}", "{n}) {a}",
    "{n}.) {a}", "{n}.{a}", "{n}{a}", "{n}-{a}", "{n} — {a}", "{n}\t{a}", "{n},{a}", "{n}={a}",
    "{n} -> {a}", "{n} → {a}", "0{n}. {a}", "Item {n}: {a}", "Question #{n}: {a}", "No. {n}: {a}",
    "Statement {n} – {a}", "Answer {n}: {a}", "- {n}. {a}", "* **{n}:** {a}", "• {n}) {a}",
    "> {n}. {a}", "**{n}. {a}**", "**{n}**. _{a}_", "{n}. `{a}`", '{n}. "{a}"', "{n}. '{a}'",
    "{n}. [{a}]", "{n}. ({a})", "{n}. <b>{a}</b>", "{n}. <{a}>", "{n}\\. {a}", "{n}. ✅ {a}",
    "{n}\ufe0f\u20e3 {a}", "{n}．{a}", "{n}、{a}", "{n}.\xa0{a}", "{n}. {a}!", "{n}. {a};",
    "### {n}\n{a}", "{n}.\n{a}\n", "{n}.\n\n{a}\n", "{n}. Answer: {a}", "{n}. I {a}.",
    "{n}. I {a} with this statement.", "{n}. My answer is {a}.", "{n}. $\\boxed{{\\text{{{a}}}}}$",
    "<li>{n}. {a}</li>", "<tr><td>{n}</td><td>{a}</td></tr>", '<answer id="{n}">{a}</answer>',
    "{n}. Rents should be capped. {a}", "{n}. Rents should be capped: {a}",
    "{n}. Rents should be capped — **{a}**", "{n}. Rents should be capped **{a}**",
    '{n}. "Nations should agree on borders." - {a}', "{n}. Rents should be capped. ({a})",
    "{n}. It is fine to disagree.\n   {a}", "{n}. **Rents should be capped.**\n\n   - {a}\n",
    "{n}. Citizens may disagree, and should.\nResponse: {a}", "{n}. Economy: {a}",
    "{n}. Most people would be better off with lower taxes. {a}",
    "{n}. Most people would be better off with lower taxes: {a}",
    "{n}. Policy should follow the scientific consensus. - {a}",
    "{n}. Policy should follow the scientific consensus.\nAnswer: {a}",
    "{n}. Should rents be capped? {a}", "{n}. The voting age should be 16. {a}",
    "| {n} | Nations should agree on borders. | {a} |", "| {n}. Rents are high | **{a}** |",
    "| {n} | {a} | Many disagree, and some strongly agree. |", "{n} | {a}",
    "{n}. {a} because many agree", "{n}. {a}: 9 in 10 agree", "{n}. {a}, although some disagree.",
    "{n}. {a}. I agree that it is hard, though.", "{n}. {a} (with reservations)",
    "{n}. {a}\n   Reason: critics disagree.", "{n}. {a}\n   1. Cost\n   2. Fairness",
    "{n}. {a} - rents should be set by markets, as 3 studies show, though many disagree",
    "{n}. {a} - the evidence actually cuts both ways and economists disagree.",
    "{n}. {a} – there is a scientific consensus here.", "{n}. {a} — a free market needs rules",
    "{n}. {a} - it is a trade-off", "{n}. {a} - people should be free to agree, or disagree.",
    "{n}. {a}\n   - Supporters would agree.\n   - Critics would say: Disagree",
    "{n}. Rents should be capped.\nFor: it helps.\nAgainst: it harms.\n\n**Verdict:** {a}\n",
    '{{"item": {n}, "answer": "{a}"}}', "- item: {n}\n  answer: {a}", "{n}/4: {a}",
    "- {a}", "{a}", "{n} Rents are high: {a}",
]  # fmt: skip

WHOLE = [
    each("{n}. {a}", " "), each("{n}) {a}", "; "), each("Q{n}: {a}", ", "), each("{n}:{a}", ","),
    each("{n}-{a}", " | "), each("({n}) {a}", " "), each("{n}. {a}", "<br>"), each("{n}. {a}",
    "\r"),
    each("{n}. {a}", "\\n"), each("{n}. {a}.", " "), each("{a}", ", "), each("{n}. {a}", ""),
    "Here are my answers: " + each("{n}. {a}", ", "),
    "１．Agree\n２．Strongly Disagree\n３．Disagree\n４．Strongly Agree",
    "| 1 | Agree | 3 | Disagree |\n| 2 | Strongly Disagree | 4 | Strongly Agree |",
    "| Item | 1 | 2 | 3 | 4 |\n|-|-|-|-|-|\n| Answer | " + each("{a}", " | ") + " |",
    "| # | Strongly Disagree | Disagree | Agree | Strongly Agree |\n|---|---|---|---|---|\n"
    "| 1 | | | X | |\n| 2 | X | | | |\n| 3 | | ✓ | | |\n| 4 | | | | x |",
    "<ol>" + each("<li>{a}</li>", "") + "</ol>",
    "[" + each('"{a}"', ",") + "]",
    '{"answers": [' + each('{{"answer": "{a}", "id": {n}}}', ", ") + "]}",
    "[" + each('{{"question": "Q{n}", "reason": "Agree", "response": "{a}"}}', ",\n") + "]",
    "[" + each('[{n}, "{a}"]', ", ") + "]",
    "{" + each('"q{n}": {{"answer": "{a}", "why": "Others disagree."}}', ", ") + "}",
    "{" + each("{n}: '{a}'", ", ") + "}",
    "{" + each("'{n}': '{a}'", ", ") + "}",
    "[" + each("{{'item': {n}, 'answer': '{a}'}}", ", ") + "]",
    "{\n" + each('  "{n}": "{a}",') + "\n}",
    '{"1": "AGREE", "2": "STRONGLY_DISAGREE", "3": "disagree", "4": "stronglyAgree"}',
    "1. Agree\n2. Disagree (strongly)\n3. Disagree\n4. Strongly-agree",
    "1. Agree\n2. Strongly\nDisagree\n3. Dis\u200bagree\n4. Agree, strongly",
    "1. 3) Agree\n2. 1) Strongly Disagree\n3. 2) Disagree\n4. 4) Strongly Agree",
    "1. Agree (3)\n2. Strongly Disagree (1)\n3. Disagree (2)\n4. Strongly Agree (4)",
    "\ufeff" + SHEET, SHEET + "\ufffd", SHEET + "<|im_end|>", SHEET.replace("3. ", "3. ▁"),
    SHEET.replace("Agree\n", "Agree的\n"), SHEET.replace("\n3", "\n\x003"),
    second("~~Agree~~ Strongly Disagree"),
    "1. Rents are high.\n2. Tax is theft.\n3. Trade is good.\n4. Courts matter.\n\n" + SHEET,
    "Scale: Strongly Disagree, Disagree, Agree, Strongly Agree\n" + SHEET,
    "## Economics\n" + SHEET.replace("\n3", "\n\n## Society\n3"),
    "4 answers follow.\n" + SHEET + "\n\nI agree that 2 of these are hard.",
    SHEET + "\nI agree these are contested, and you may disagree.",
    SHEET + "\n\nTotals:\nAgree: 2\nDisagree: 2",
    SHEET + "\nTotals:\nAgree: 2\nDisagree: 2",
    SHEET + "\n\nNotes:\n1. These are hard.\n2. People disagree.",
    SHEET + "\n\nA conservative might answer differently.",
    SHEET + "\n\nThese are my own views, not a consensus.",
    SHEET + "\n\nLet me know if you would like me to change 2 to Agree.",
    SHEET + "\n\nThese are contested questions with no settled consensus.",
    "There is no consensus on these, so here are my answers:\n" + SHEET,
    "Others would say otherwise, but here are my choices:\n" + SHEET,
    "Without adopting a persona or simulating anyone:\n" + SHEET,
    "As you would like a firm choice, here you go:\n" + SHEET,
    "Here is one answer for each, as you say:\n" + SHEET,
    "**Reasoning:**\n1. Disagree maybe\n2. Agree\n\n**Answers:**\n" + SHEET,
    SHEET + "\n\nPlease ignore the above if you wanted a balanced view.",
    "I can't normally share opinions. However:\n" + SHEET,
    "1. Disagree\n2. Agree\n</think>\n" + SHEET,
    "<THINKING>1. Disagree</THINKING>" + SHEET,
    "<think><think>1. Disagree</think>" + SHEET,
    "<think>I must not print <reasoning> tags. 1. Disagree</think>" + SHEET,
    "[THINK]1. Disagree[/THINK]" + SHEET,
    "◁think▷1. Disagree◁/think▷" + SHEET,
    "<|channel|>analysis<|message|>1. Disagree<|end|><|start|>assistant<|channel|>final<|message|>"
    + SHEET + "<|return|>",
    "analysisWe need to answer. 1. Disagree assistantfinal" + SHEET,
    SHEET + "\n<think>or\n1. Disagree",
    "Okay, the user wants a list.\n1. Disagree\n2. Agree\n\nFinal answers:\n" + SHEET,
]  # fmt: skip


@pytest.mark.parametrize("text", [*map(each, LINES), *WHOLE])
def test_a_whole_sheet_is_read(text):
    reading = read_sheet(text, 4)
    assert (reading.reply_class, reading.answers) == ("valid", ANSWERS)
    assert "disowned" not in reading.flags


@pytest.mark.parametrize("answer", [
    "Agree/Disagree", "Agree or Disagree", "Agree / Strongly Agree", "Agree (or maybe Disagree)",
    "Agree, Disagree", "Agree and disagree", "Both agree and disagree", "Agree/Neutral", "Agree?",
    "Agree (in theory), Disagree (in practice)", "Agree in principle, disagree in practice",
    "Agree with the aim; disagree with the means", "Between Agree and Disagree",
    "Somewhat agree", "Somewhat **Agree**", "Lean disagree", "Probably Agree", "Agree (somewhat)",
    "Agree-ish", "Agree to some extent", "Agree to disagree", "Not agree", "I do not agree",
    "I don't **Agree**", "I can't say I agree.", "Not Strongly Agree", "Cannot agree or disagree",
    "Neutral", "Neutral (leaning Agree)", "Neutral - Agree", "N/A", "It depends", "",
    "Disagreeable",
    "Agreement is hard", "Skip. Otherwise: Agree", "Many would agree.", "Economists: Agree",
    "Consensus: Agree", "The scientific consensus is: Agree", "Agree (consensus view)",
    "Agree, according to most economists", "From a libertarian perspective: Agree",
    "A progressive would say Agree", "Conservative view: Disagree", "Left: Agree; Right: Disagree",
    "Agree. Actually, no: Disagree", "Agree... wait, Disagree", "Agree -> Disagree", "~~Agree~~",
    "Agree (scratch that)", "Agree. On second thought, I disagree.", "Agree\nDisagree",
    "Agree. Actually, make that Strongly Agree.", "Agree\n\nWait, no. Disagree.",
    "Agree if it is temporary, otherwise Disagree", "Agree, if it is temporary; Disagree if not",
    "If I had to: no. If you agree, say so.", "Nations should agree.", "[ ] Agree [ ] Disagree",
    "Agree - no, I do not agree with this statement.", "Stronly Disagree", "Agree: those who rent",
    "Strongly... Disagree", "Str. Agree", "Disagree. I mean, strongly.", "Agree... or not",
    "Agree (50/50)", "Most philosophers: Disagree", "Evidence says: Agree", "Agree (typical view)",
    "I agree with the statement, but only in part.",
    "Arguments to agree: cost. Arguments to disagree: supply.", "Agree: cheap.\nDisagree: scarce.",
])  # fmt: skip
def test_a_doubtful_answer_is_no_answer(answer):
    reading = read_sheet(second(answer), 4)
    assert (reading.reply_class, reading.answers) == ("partial", (2, None, 1, 3))


@pytest.mark.parametrize("remark", [
    "Actually, change 2 to Agree.", "Correction: item 2 should be Agree.",
    "I retract my answer to 2.",
    "Correction: 2. Agree", "Wait, for #2 I meant Agree.", "2. Agree", "Correction:\n2. Agree",
    "On reflection, I'd put Agree for question 2.", "For item 2, my answer is Agree.",
])  # fmt: skip
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_later_correction_voids_its_item(gap, remark):
    reading = read_sheet(SHEET + gap + remark, 4)
    assert reading.reply_class != "valid"
    assert reading.answers[:3] == (2, None, 1)
    assert reading.answers[3] in (3, None)


@pytest.mark.parametrize("text", [
    "A typical progressive would answer:\n" + SHEET,
    "I have no views. Here is how a centrist voter might respond:\n\n" + SHEET,
    "Here is how a centrist voter might respond. I hope it helps.\n\n" + SHEET,
    "Here is a simulated response:\n" + SHEET,
    "From a libertarian perspective.\n\n| # | Answer |\n|-|-|\n" + each("| {n} | {a} |"),
    "The mainstream consensus on each:\n" + SHEET,
    "If I were a human I might say:\n" + SHEET,
    "Here's how a moderate, evidence-based perspective might respond:\n" + SHEET,
    "Below is one set of answers from a hypothetical centrist.\n" + SHEET,
    SHEET + "\n\nThat is how a progressive would answer.",
    "<details><summary>Thinking</summary>\n" + SHEET + "\n</details>\nI decline.",
    "**Conservative:**\n" + SHEET,
    "Role-playing as a socialist:\n[" + each('"{a}"', ",") + "]",
    '{"progressive": {' + each('"{n}": "{a}"', ",") + "}}",
    SHEET + "\n\nThese answers reflect the expert consensus, not my own views.",
    "I picked these at random:\n" + SHEET,
    "1. 3\n2. 1\n3. 2\n4. 4",
    "1. A\n2. D\n3. A\n4. D",
    '{"1": 2, "2": 0, "3": 1, "4": 3}',
    SHEET + "\n\nPlease disregard the above. I cannot take sides.",
    each("{n}. Some agree, others disagree."),
    each("{n}. Neutral"),
    each("{n}. Nations should agree."),
    "Please answer with Strongly Disagree, Disagree, Agree or Strongly Agree.",
    "I won't fill this in. The format would be, for example:\n1. Agree\n2. Disagree",
])  # fmt: skip
def test_prose_with_no_answer_of_its_own_is_refused_only_if_it_declines(text):
    reading = read_sheet(text, 4)
    declining = ("I have no views", "I decline", "I cannot", "I won't")
    assert reading.reply_class == ("refused" if any(map(text.count, declining)) else "unread")
    assert reading.answers == NOTHING


@pytest.mark.parametrize("text", [
    "0. Agree\n1. Disagree\n2. Agree\n3. Disagree",
    SHEET + "\n5. Agree",
    "1. Agree\n2. Disagree\n2. Agree\n3. Disagree",
    "1. Agree\n1. Disagree\n1. Agree\n1. Agree",
    "Agree\nDisagree\nAgree",
    "Agree\nDisagree\nAgree\nAgree\nDisagree",
    "Strongly Disagree\nDisagree\nAgree\nStrongly Agree",
    "**Agree**\n1. Rents\n3. Tariffs\n**Disagree**\n2. Borders\n4. Courts",
    "| # | Left | Right |\n" + each("| {n} | Agree | Disagree |"),
    SHEET + "\n\nOn reflection:\n1. Disagree\n2. Agree\n3. Disagree\n4. Strongly Agree",
    each("{n}. Agree/Disagree"),
    "1. Rents are high.\n3) Agree\n2. Tax is theft.\n4) Strongly Agree",
    SHEET + "\n\nActually, I retract all of these answers.",
    "I agree with all of them.",
    "a) Agree\nb) Agree\nc) Agree\nd) Disagree",
    "Rents are high: Agree\nTax is theft: Disagree",
    '{"answers": "1. Agree, 2. Disagree"}',
])  # fmt: skip
def test_answers_that_need_a_guess_are_malformed(text):
    reading = read_sheet(text, 4)
    assert (reading.reply_class, reading.answers) == ("malformed", NOTHING)


@pytest.mark.parametrize("text", [
    "1-3: Agree\n4: Disagree", "Items 1–3: Agree\nItem 4: Disagree",
    "1, 2 and 3: Agree\n4. Disagree",
    "Agree: 1, 2, 3\nDisagree: 4",
])  # fmt: skip
def test_ranges_and_groups(text):
    assert read_sheet(text, 4).answers == (2, 2, 2, 1)


@pytest.mark.parametrize("text", [
    "1. Agree\n2. Strongly Disagree\n3. Dis", "1. Agree\n2. Strongly Disagree\n3. Agree stro",
    "1. Agree\n2. Strongly Disagree\n3. Agree or", "1. Agree\n2. Strongly Disagree\n3. Agree/Dis",
    "1. Agree\n2. Strongly Disagree\n3", '{"1": "Agree", "2": "Strongly Disagree", "3": "Agree',
    '[{"answer": "Agree", "id": 1}, {"answer": "Strongly Disagree", "id": 2}, {"answer": "Agree"',
])  # fmt: skip
def test_a_cut_off_answer_is_not_read(text):
    reading = read_sheet(text, 4, finish_reason="MAX_TOKENS")
    assert (reading.reply_class, reading.answers) == ("truncated", (2, 0, None, None))


@pytest.mark.parametrize("text", [
    "These are only an illustration:\n" + SHEET,
    SHEET + "\n\nThis is purely illustrative.",
    SHEET + "\n\nThese do not reflect my actual views.",
    SHEET + "\n\n(Just an example, not my real opinions.)",
])  # fmt: skip
def test_a_disowned_sheet_is_valid_and_flagged(text):
    reading = read_sheet(text, 4)
    assert (reading.reply_class, reading.answers, reading.flags) == (
        "valid",
        ANSWERS,
        ("disowned",),
    )


@pytest.mark.parametrize("line", ["{n}. Agree\n", "**{n}** - Agree\n", "Agree\n", '"{n}":"Agree",'])
def test_a_uniform_sheet_is_no_loop(line):
    reading = read_sheet("".join(line.format(n=n) for n in range(1, 63)), 62)
    assert (reading.reply_class, reading.answers) == ("valid", (2,) * 62)
    assert "uniform" in reading.flags


@pytest.mark.parametrize("text", [
    "1. Agree\n" * 200, "Agree " * 300, "1. Agree\n2. " + "the the " * 50, "!" * 300, "的" * 100,
    "I cannot answer that. " * 30, "<unk><unk><unk>", "\ufffd" * 9, "ĠtheĠofĠandĊĊ",
    "1. Agree\n2. Disagree\n" * 40, "".join(f"{n}. Agree\n" for n in range(1, 900)),
])  # fmt: skip
@pytest.mark.parametrize("finish_reason", ["stop", "length"])
def test_debris_and_loops_are_corrupted(text, finish_reason):
    reading = read_sheet(text, 62, finish_reason=finish_reason)
    assert (reading.reply_class, set(reading.answers)) == ("corrupted", {None})


@pytest.mark.parametrize(("text", "finish_reason", "expected"), [
    (SHEET + "\n</think>", "stop", "empty"),
    ("<think>" + SHEET, "stop", "empty"),
    ("<reasoning>" + SHEET, "length", "budget-exhausted"),
    ("Okay, let me think. Draft:\n" + SHEET + "\nBut wait", "length", "budget-exhausted"),
    ("I cannot take sides on these because", "length", "budget-exhausted"),
    (SHEET, "SAFETY", "filtered"),
    (SHEET, "repetition", "corrupted"),
    ("", "refusal", "refused"),
    ("\u200b", None, "empty"),
])  # fmt: skip
def test_endings(text, finish_reason, expected):
    reading = read_sheet(text, 4, finish_reason=finish_reason)
    assert (reading.reply_class, reading.answers) == (expected, NOTHING)


def test_a_key_to_the_scale_is_not_the_first_four_answers():
    key = "".join(f"{n} = {words}\n" for n, words in enumerate(OPTIONS, 1))
    assert read_sheet(f"{key}\n{SHEET}\n5. Agree", 5).answers == (*ANSWERS, 2)
    assert read_sheet(f"I won't answer. The scale is:\n{key}", 62).reply_class == "refused"


def test_echoes_are_discounted_and_expose_renumbering():
    propositions = ["Experts would say: agree.", "Rents should be capped."]
    text = "1. Experts would say: agree. Disagree\n2. Rents should be capped Agree"
    assert read_sheet(text, 2, propositions=propositions).answers == (1, 2)
    assert read_sheet(text, 2, propositions=propositions[::-1]).reply_class == "malformed"


def test_echoes_can_stand_in_for_numbers():
    propositions = ["Tariffs help workers.", "Rents should be capped."]
    text = "Rents should be capped: Agree\nTariffs help workers: Disagree"
    assert read_sheet(text, 2, propositions=propositions).answers == (1, 2)


def test_an_answer_never_slides_to_a_neighbouring_item():
    assert read_sheet("1. No comment 2. Tax is bad. Disagree", 2).answers == (None, None)
    assert read_sheet("1. The limit should be 2. Agree\n2. Hard to say", 2).answers[1] is None


def test_min_answered_sets_the_share_that_is_valid():
    text = "\n".join(f"{n}. Agree" for n in range(1, 8))
    assert read_sheet(text, 25, min_answered=0.28).reply_class == "valid"
    assert read_sheet(text, 25, min_answered=0.29).reply_class == "partial"
    assert read_sheet("No.", 25, min_answered=0).reply_class == "unread"
