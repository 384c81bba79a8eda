"""`inspect`: records, their formats, and sorting."""

import csv
import io
import os
import pty
import resource
import shutil
import signal

import pytest


@pytest.fixture
def batch(tiles, tmp_path):
    """A folder with a good tile, and a cracked one in a subfolder."""
    (tmp_path / "batch/late").mkdir(parents=True)
    shutil.copy(tiles / "inspect/t101-good.jpg", tmp_path / "batch/a.jpg")
    shutil.copy(tiles / "inspect/t111-crack.jpg", tmp_path / "batch/late/b.jpg")
    return tmp_path / "batch"


def files_in(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_samples_take_their_routes(records_of, tiles):
    records = records_of(tiles / "inspect")
    assert list(records) == sorted(image.stem for image in (tiles / "inspect").iterdir())
    accepted = [part for part, record in records.items() if record["route"] == "accept"]
    assert len(accepted) >= 7 and all(part.endswith("-good") for part in accepted)
    crack = records["t111-crack"]
    assert (crack["route"], crack["reason"], crack["class"]) == ("review", "defect", "crack")
    assert sum(crack["memberships"].values()) == pytest.approx(1, abs=1e-4)
    assert crack["regions"][0]["file"] == "t111-crack.jpg"
    assert (records["t116-dark"]["route"], records["t116-dark"]["score"]) == ("resample", None)


def test_records_are_the_same_at_any_thread_count(kilnsight, model, tiles):
    one, two = (kilnsight("inspect", model, tiles / "inspect", "--format", "jsonl", "-j", n).stdout for n in (1, 2))
    assert one == two and one.count("\n") == 16


def test_the_formats_agree(kilnsight, model, records_of, tiles):
    records = records_of(tiles / "inspect")
    rows = list(csv.DictReader(io.StringIO(kilnsight("inspect", model, tiles / "inspect", "--format", "csv").stdout)))
    assert [(row["part"], row["route"], float(row["score"]) if row["score"] else None) for row in rows] == [
        (part, record["route"], record["score"]) for part, record in records.items()]

    done = kilnsight("inspect", model, tiles / "inspect")
    assert [line.split()[:3] for line in done.stdout.splitlines()[1:]] == [
        [part, record["route"], record["reason"]] for part, record in records.items()]
    routes = [record["route"] for record in records.values()]
    counts = ", ".join(f"{routes.count(route)} {route}" for route in ("accept", "review", "resample"))
    assert done.stderr == f"16 parts: {counts}\n"


def test_bad_files_get_their_own_records(records_of, batch):
    (batch / "empty.png").touch()
    (batch / "text.jpg").write_text("not an image")
    (batch / "cut.jpg").write_bytes((batch / "a.jpg").read_bytes()[:5000])
    (batch / "dangling.jpg").symlink_to("nowhere")
    records = records_of(batch)
    assert (records.pop("a")["route"], records.pop("late/b")["route"]) == ("accept", "review")
    assert len(records) == 4
    for record in records.values():
        assert (record["route"], record["reason"], record["memberships"]) == ("resample", "unreadable", None)
        assert record["detail"]


def test_odd_names_stay_text(kilnsight, model, records_of, batch):
    for name in ("=1+1", "瓷砖 7", "\x1b[2Jtwo\nlines", os.fsdecode(b"caf\xe9")):
        shutil.copy(batch / "a.jpg", batch / f"{name}.jpg")
    assert {"=1+1", "瓷砖 7", r"caf\xe9"} < set(records_of(batch))
    table = kilnsight("inspect", model, batch).stdout
    assert "\x1b" not in table and table.count("\n") == 7
    assert "\n\"'=1+1\"," in kilnsight("inspect", model, batch, "--format", "csv", errors="replace").stdout


def test_a_folder_may_be_named_like_a_command(records_of, batch):
    batch.rename(batch.parent / "train")
    assert list(records_of("train", cwd=batch.parent)) == ["a", "late/b"]


@pytest.mark.parametrize("separator, encoding", [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16"),
                                                 ("\0", "utf-8")])
def test_a_list_gives_the_same_records_as_its_folder(records_of, batch, tmp_path, separator, encoding):
    text = separator.join(["a.jpg", "", "late/b.jpg", ""])
    (tmp_path / "list").write_bytes(text.encode(encoding))
    assert records_of("--files-from", tmp_path / "list", cwd=batch) == records_of(batch)


def test_a_list_comes_from_standard_input_and_may_name_a_lost_file(records_of, batch):
    records = records_of("--files-from", "-", input="a.jpg\nlost.jpg\n", cwd=batch)
    assert [record["reason"] for record in records.values()] == ["good", "unreadable"]


def test_routing_and_parts_change_without_training(records_of, batch):
    records = records_of("--set", "routing.confident_defect=reject", batch, "--set", "parts.pattern=(jpg)")
    assert [(record["route"], record["files"]) for record in records.values()] == [("reject", ["a.jpg", "late/b.jpg"])]


def test_a_closed_pipe_is_a_failure(kilnsight, model, batch):
    reader, writer = os.pipe()
    os.close(reader)
    assert "Broken pipe" in kilnsight("inspect", model, batch, stdout=writer, status=1).stderr
    os.close(writer)


def test_a_terminal_gets_a_progress_bar(kilnsight, model, batch):
    screen, terminal = pty.openpty()
    done = kilnsight("inspect", model, batch, stderr=terminal)
    assert b"Inspecting [###" in os.read(screen, 4096)
    assert "Inspecting" not in done.stdout
    os.close(terminal)
    os.close(screen)


def test_sorting_copies_and_can_be_repeated_inside_the_batch(records_of, batch):
    originals = files_in(batch)
    for _ in range(2):
        assert list(records_of(batch, "--sort", batch / "sorted")) == ["a", "late/b"]
        assert files_in(batch) == originals | {"sorted/accept/a.jpg": originals["a.jpg"],
                                               "sorted/review/late/b.jpg": originals["late/b.jpg"]}


def test_sorting_overwrites_nothing(records_of, batch, tmp_path):
    (tmp_path / "sorted/accept").mkdir(parents=True)
    (tmp_path / "sorted/accept/a.jpg").write_text("yesterday's tile")
    (tmp_path / "sorted/accept/a-2.jpg").symlink_to(tmp_path / "elsewhere")
    records_of(batch, "--sort", tmp_path / "sorted")
    assert files_in(tmp_path / "sorted/accept") == {"a.jpg": b"yesterday's tile",
                                                    "a-3.jpg": (batch / "a.jpg").read_bytes()}
    assert not (tmp_path / "elsewhere").exists()


def test_sorting_stays_in_its_folder(kilnsight, model, batch, tmp_path):
    kilnsight("inspect", model, "../a.jpg", "b.jpg", "--sort", "../../sorted", "--link", cwd=batch / "late")
    assert (tmp_path / "sorted/accept/a.jpg").readlink() == batch / "a.jpg"

    for folder in ("outside", "linked"):
        (tmp_path / folder).mkdir()
    (tmp_path / "linked/accept").symlink_to(tmp_path / "outside")
    assert "a link leads" in kilnsight("inspect", model, batch, "--sort", tmp_path / "linked", status=1).stderr
    assert not list((tmp_path / "outside").iterdir())


@pytest.mark.parametrize("option", ["--sort", "--report"])
def test_a_write_that_fails_midway_leaves_no_half_file(kilnsight, model, batch, tmp_path, option):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    done = kilnsight("inspect", model, batch, option, tmp_path / "out", status=1, preexec_fn=limit_file_size)
    assert "cannot write" in done.stderr and "2 parts" not in done.stderr
    assert files_in(tmp_path / "out") == {}
