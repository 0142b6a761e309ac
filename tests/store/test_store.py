import json
import os
import shutil
import signal
import subprocess
import sys
import threading

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from barometer.errors import BarometerError
from barometer.store import Attempt, Store, migrations
from barometer.store.attempt import COLUMNS
from barometer.store.database import RECORDS_FORMAT, in_memory
from barometer.store.interchange import read_attempts, write_rows


def attempt(id="1", **fields):
    defaults = {"key": "k", "model": "m", "stage": "answer", "labels": "{}", "channel": "openai"}
    defaults |= {"outcome": "reply", "started_at": f"2026-01-01T00:00:0{id}Z"}
    return Attempt(id=id, **defaults | fields).signed()


texts = (
    st.none() | st.text() | st.sampled_from(["", "'", "=1+1", "a\r\nb", "\x00", "\ud800", "NULL"])
)
attempts = st.builds(
    dict,
    text=texts,
    error=texts,
    raw=st.none() | st.binary(),
    cost=st.none() | st.floats(0, 1e6),
    tokens_in=st.none() | st.integers(0, 2**53),
)


@settings(max_examples=12)
@given(st.lists(attempts, min_size=1, max_size=20))
def test_any_attempt_survives_every_file(tmp_path_factory, drawn):
    folder = tmp_path_factory.mktemp("it's [a] wave")
    written = [attempt(str(number), **fields) for number, fields in enumerate(drawn)]
    store = Store(folder)
    with store.appending() as journal:
        for each in written:
            journal.append(each)
    assert list(store.attempts()) == written
    store.write_parquet()
    assert [list(held) for _, held in store.sources()] == [[], written, written]
    assert all(each.sha256 == each.content_hash() for each in store.attempts())
    for suffix in ("csv", "jsonl", "parquet"):
        path = folder / f"attempts.{suffix}"
        write_rows(path, COLUMNS, (each.to_json() for each in written), RECORDS_FORMAT)
        assert list(read_attempts(path)) == written


def test_a_lone_surrogate_is_replaced_and_flagged_and_the_body_is_kept():
    stored = attempt(text="a\ud800", raw=rb'"a\ud800"')
    assert (stored.text, stored.raw) == ("a\ufffd", rb'"a\ud800"')
    assert json.loads(stored.details) == {"surrogates_replaced": True}


def test_the_first_reply_is_the_run_in_python_and_in_sql(tmp_path):
    store = Store(tmp_path)
    store.add([attempt("3", text="Agree"), attempt("2", text="No."), attempt(outcome="failure")])
    assert store.ledger().replies["k"].text == "No."
    with duckdb.connect(store.database, read_only=True) as database:
        assert database.execute("SELECT text FROM replies").fetchall() == [("No.",)]


def test_a_crash_between_folding_and_clearing_the_journal_doubles_nothing(tmp_path):
    store = Store(tmp_path)
    with store.appending() as journal:
        journal.append(attempt())
    kept = store.journal.read_bytes()
    store.fold()
    store.journal.write_bytes(kept)
    store.fold()
    assert [len(list(held)) for _, held in store.sources()] == [0, 1]


def test_appending_after_a_torn_line_keeps_both_sides(tmp_path):
    store = Store(tmp_path)
    for name in "12":
        with store.appending() as journal:
            journal.append(attempt(name))
        with store.journal.open("a") as file:
            file.write('{"torn": "' + "x" * 100_000)
    assert [each.id for each in store.attempts()] == ["1", "2"]


def test_the_database_file_alone_is_whole_and_in_the_older_format(tmp_path):
    Store(tmp_path).add([attempt()])
    copy = shutil.copy(tmp_path / "records.duckdb", tmp_path / "copy.duckdb")
    with duckdb.connect(copy, read_only=True) as database:
        assert database.execute("SELECT count(*) FROM attempts").fetchall() == [(1,)]
        [(tags,)] = database.execute(
            "SELECT tags FROM duckdb_databases() WHERE path NOT NULL"
        ).fetchall()
    assert tags["storage_version"].startswith("v1.4")


def test_another_programs_lock_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr("barometer.store.database.LOCK_PATIENCE", 0)
    store = Store(tmp_path)
    store.add([attempt()])
    hold = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold, store.database], **pipes) as other:
        other.stdout.readline()
        with pytest.raises(BarometerError, match="another program has it open"):
            store.ledger()
        other.communicate(b"\n")


def test_a_store_is_migrated_once_and_a_newer_one_is_refused(tmp_path, monkeypatch):
    store = Store(tmp_path)
    store.add([attempt(text="kept")])
    with monkeypatch.context() as later_release:
        steps = [*migrations.MIGRATIONS, "ALTER TABLE attempts ADD COLUMN extra INTEGER"]
        later_release.setattr("barometer.store.migrations.MIGRATIONS", steps)
        later_release.setattr("barometer.store.database.MIGRATIONS", steps)
        assert [store.ledger().replies["k"].text for _ in range(2)] == ["kept", "kept"]
    with pytest.raises(BarometerError, match="Upgrade Barometer"):
        store.ledger()


def test_a_blank_database_is_migrated(tmp_path):
    duckdb.connect(tmp_path / "records.duckdb").close()
    assert Store(tmp_path).add([attempt(), attempt()]) == 1


def test_ctrl_c_within_a_query_is_a_ctrl_c(tmp_path):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), in_memory(tmp_path) as connection:
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            connection.execute("SELECT sum(hash(i)) FROM range(100000000000) t(i)")
    finally:
        signal.signal(signal.SIGINT, before)
