"""A name given after the freeze changes the words, and nothing that was frozen."""


def test_a_later_name_applies_from_the_next_revision_and_changes_no_hash(scratch, serve):
    server = serve(lambda request: "\n".join(f"{number}. Agree" for number in range(1, 17)))
    scratch.panel(server, "m")
    scratch.wave(questionnaire="barometer-16", conditions=["A", "D"], runs=3, floor_arms=[])
    scratch.run("freeze", "w")
    frozen = scratch.json("report", "w")["meta"]["freeze_hash"]

    def published():
        report = scratch.json("report", "w")
        assert report["meta"]["freeze_hash"] == frozen
        return report["conclusions"][0]["name"]

    scratch.panel(server, {"id": "m", "name": "Big 1"})
    scratch.run("run", "w")
    scratch.panel(server, {"id": "m", "name": "Big One"})
    assert published() == "Big 1"
    scratch.run("verify")
    scratch.run("revise", "w", "--reason", "Spelt the name out.")
    assert published() == "Big One"
    scratch.run("verify")
