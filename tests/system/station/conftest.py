"""Stations and brokers that end with their test, and images whose verdicts the command line has given."""

from types import SimpleNamespace

import pytest

from page_rig import Page
from station_rig import Broker, Station


@pytest.fixture
def serve(program, model, tmp_path):
    stations = []

    def start(model=model, **settings):
        settings.setdefault("storage", {}).setdefault("warn_free_gb", 0)
        stations.append(Station(program, model, tmp_path / f"station{len(stations)}", **settings))
        return stations[-1]

    yield start
    for station in stations:
        station.kill()


@pytest.fixture
def start_broker(tmp_path):
    brokers = []

    def start(*configuration):
        brokers.append(Broker(tmp_path, *configuration))
        return brokers[-1]

    yield start
    for broker in brokers:
        broker.stop()


@pytest.fixture(scope="session")
def images(records_of, tiles):
    """Lists of sample images by their reason (good, defect, exposure ...), and the `record` of each."""
    records = {tiles / "inspect" / record["files"][0]: record for record in records_of(tiles / "inspect").values()}
    reasons = {record["reason"] for record in records.values()}
    by_reason = {reason: [path for path in records if records[path]["reason"] == reason] for reason in reasons}
    return SimpleNamespace(record=records, **by_reason)


@pytest.fixture
def page(serve, browser):
    """Closes before its station does, and checks that no script failed."""
    browser.get_log("browser")
    yield Page(browser)
    complaints = [entry for entry in browser.get_log("browser")
                  if entry["source"] != "network" and "Failed to fetch" not in entry["message"]]
    browser.get("about:blank")
    assert complaints == []
