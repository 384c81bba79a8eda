"""The journal, when its files or the clock cannot be trusted."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from station_rig import Mbpoll, until


def restore_backup(data):
    for file in data.glob("journal.sqlite*"):
        file.unlink()
    shutil.copyfile(data / "backup", data / "journal.sqlite")


@pytest.mark.parametrize("mishap, lost", [(lambda data: (data / "journal.sqlite").write_bytes(b""), "1 to 3"),
                                          (lambda data: (data / "journal.sqlite-wal").unlink(), "2 to 3"),
                                          (restore_backup, "2 to 3")], ids=["emptied", "log lost", "restored"])
def test_lost_results_are_reported_and_their_ids_not_used_again(serve, images, mishap, lost):
    station = serve(modbus={"port": 0})
    station.inspect(images.good[0], "a")
    station.stop()
    shutil.copyfile(station.data / "journal.sqlite", station.data / "backup")
    station.start()
    for part, image in zip("bc", images.good[1:]):
        station.inspect(image, part)
    station.kill()
    mishap(station.data)
    station.start()
    station.kill()
    station.start()
    assert station.alarm("lost_results").count(f"Results {lost} are gone") == 1
    assert station.inspect(images.good[3], "d")["id"] == 4

    plc = Mbpoll(station)
    assert plc.read()["alarms"] == 1 << 11
    plc.write(16)
    assert station.alarms() == set()


@pytest.mark.parametrize("file", ["journal.sqlite", "journal.sqlite-wal"])
def test_no_part_is_taken_once_the_journal_is_deleted_under_the_station(serve, images, file):
    station = serve()
    station.inspect(images.good[0], "a")
    (station.data / file).unlink()
    until(lambda: station.curl("/healthz")[0] == 503)
    status, reply = station.request("POST", "inspections", images.good[1].read_bytes(), part="b")
    assert status == 507 and "deleted or replaced" in reply["error"]
    station.stop()
    station.start()
    assert station.inspect(images.good[1], "b")["id"] == 2


def test_a_clock_that_jumps_raises_an_alarm_and_deletes_nothing(serve, images, tmp_path):
    station = serve(storage={"audit_share": 1})
    made = [station.inspect(images.good[0], "a")]
    station.stop()

    def set_clock(offset):
        (tmp_path / "next").write_text(offset)
        (tmp_path / "next").replace(tmp_path / "clock")

    set_clock("+10y")
    station.start(LD_PRELOAD=str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))), FAKETIME_NO_CACHE="1",
                  FAKETIME_TIMESTAMP_FILE=str(tmp_path / "clock"), FAKETIME_DONT_FAKE_MONOTONIC="1")
    assert "forward by 3650 days" in station.alarm("clock")
    for offset, words in (("-20y", "back by 7300 days"), ("+5y", "forward by 1825 days")):
        set_clock("+0")
        until(lambda: not station.alarms())
        set_clock(offset)
        assert words in station.alarm("clock")
        made.append(station.inspect(images.good[len(made)], offset))
    set_clock("+0")
    until(lambda: not station.alarms())
    assert station.results(status="audit") == made


def test_old_results_still_go(serve, images):
    station = serve()
    station.inspect(images.good[0], "old")
    made = station.inspect(images.good[1], "young")
    with contextlib.closing(sqlite3.connect(station.data / "journal.sqlite")) as journal, journal:
        journal.execute("UPDATE results SET time = time - 731 * 86400000 WHERE part = 'old'")
    until(lambda: station.results() == [made])
