"""Grade, shade and calibre on a station's wires."""

import csv
import io
import shutil

from station_rig import QUICK, Mbpoll


def test_the_plc_the_broker_and_history_get_the_box(serve, start_broker, printed):
    broker = start_broker()
    published = broker.subscribe("kilnsight/+/results")
    station = serve(model=printed / "model.ksm", watch=QUICK, modbus={"port": 0, "timeout_seconds": 30},
                    name="sorter", mqtt={"host": "127.0.0.1", "port": broker.port})
    status, plc = station.status(), Mbpoll(station)
    assert (status["grades"], status["shades"], status["calibres"]) == (["first", "second", "scrap"], ["A", "B"],
                                                                        ["01", "02"])
    answers = []
    for part, kind in enumerate(("warm", "smaller", "small", "between"), 1):
        plc.trigger(part)
        shutil.copyfile(next(printed.glob(f"inspect/*-{kind}.jpg")), station.hot / f"tile_{part}.jpg")
        answers.append(plc.take_result())
    assert [(answer["route"], answer["reason"], answer["grade"], answer["calibre"]) for answer in answers] == [
        ("accept", 1, 1, 2), ("accept", 1, 1, 1), ("review", 14, 0, 0), ("review", 15, 0, 2)]

    warm, results = answers[0], published(4)
    assert (warm["shade"], warm["face"]) == (2, results[0]["face"])
    assert abs((warm["length_high"] << 16 | warm["length"]) - 250 * sum(results[0]["size"]["sides"])) <= 1
    assert warm["delta_e"] == round(100 * results[0]["shade"]["delta_e"])
    assert [result["part"] for result in station.results(shade="A", calibre="01", grade="first")] == ["tile_2"]
    rows = csv.DictReader(io.StringIO(station.curl("/api/v1/inspections?format=csv&order=oldest")[1].decode()))
    assert [(row["grade"], row["shade"], row["calibre"]) for row in rows][0] == ("first", "B", "02")


def test_a_reviewers_grade_decides_the_route(serve, printed):
    station = serve(model=printed / "model.ksm")
    inspection = station.inspect(next(printed.glob("inspect/*-gap.jpg")), "a")["id"]

    def reviewed(**review):
        result = station.call("POST", f"inspections/{inspection}/review", {"reviewer": "Ada"} | review)
        assert station.call("POST", f"inspections/{inspection}/undo", {"reviewer": "Ada"})["grade"] is None
        return result["route"], result["grade"]

    assert reviewed(label="good") == ("accept", "first")
    assert reviewed(label="gap") == ("reject", "scrap")
    assert reviewed(label="gap", grade="second") == ("accept", "second")
    assert reviewed(label="good", grade="scrap") == ("reject", "scrap")
    status, reply = station.request("POST", f"inspections/{inspection}/review",
                                    {"reviewer": "Ada", "label": "good", "grade": "third"})
    assert status == 400 and "no grade 'third'" in reply["error"]
