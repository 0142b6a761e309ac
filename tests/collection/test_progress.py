from barometer.collection.progress import Progress


def test_the_time_left_is_not_guessed_from_the_first_few_replies(capsys):
    for replies, timed in ((62, False), (201, True)):
        progress = Progress("wave", 500, 10_000)
        progress.update(replies, "")
        progress.close()
        last = capsys.readouterr().err.strip().splitlines()[-1]
        assert f"{500 + replies}/10000 requests" in last and ("left" in last) == timed
