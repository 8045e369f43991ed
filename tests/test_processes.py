"""The command as a process: kills, races, terminals and imports."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import COMMAND, instance

from planner.apply.workers import Workers
from planner.store.spool import spool_folder


def backlog(project, days):
    project.write("planner.yaml", "ingest: {batch_files: 2}")
    for day in range(days):
        project.file(f"{day:03}.nc", range(24 * day, 24 * day + 24))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_backfill_resumes(project, number, tmp_path):
    backlog(project, 60)
    process = project.spawn("apply", env=os.environ | {"TMPDIR": str(tmp_path)})
    next(line for line in process.stderr if "committed" in line)
    process.send_signal(number)
    # The pipes close only once the workers have gone too.
    assert "Traceback" not in process.communicate(timeout=60)[1]
    stored = len(project.actions())
    assert 2 <= stored < 60
    assert_array_equal(project.open("met@main+0").v, range(24 * stored))
    assert f"{60 - stored} files written" in project.run("apply")
    assert_array_equal(project.open().v, range(24 * 60))
    assert (len(project.actions()), project.commits()) == (60, 30)


def test_racing_applies_store_each_file_once(project):
    backlog(project, 10)
    for process in [project.spawn("apply") for _ in range(3)]:
        output = process.communicate()
        assert process.returncode == 0, output
    assert len(project.actions()) == 10
    assert_array_equal(project.open().v, range(240))


def test_workers_write_wide_data_in_batches_bounded_by_size(project):
    project.manifest(instance(cadence="1h"))
    project.write("planner.yaml", "ingest: {batch_megabytes: 40, workers: 3}")
    values = np.random.default_rng(0).integers(0, 99, (100, 200_000)).astype("float32")
    for first in range(0, 100, 5):
        project.file(
            f"{first * 7 % 100:02}.nc", range(first, first + 5), v=("time x", values[first : first + 5])
        )
    project.run("apply")
    assert project.commits() == 2
    assert_array_equal(project.open().v, values)


def test_workers_widen_stored_data(project):
    values = np.random.default_rng(0).integers(0, 99, (50, 200_000)).astype("int16")
    project.file("a.nc", range(50), v=("time x", values))
    project.run("apply")
    project.file("b.nc", [51], v=("time x", np.full((1, 200_000), 0.1)))
    project.run("apply")
    assert_array_equal(project.open().v, np.vstack([values, np.full((2, 200_000), [[np.nan], [0.1]])]))


def test_workers_import_nothing_from_the_dataset_repository(project):
    project.write("signal.py", "raise SystemExit('imported')")
    project.file("a.nc", [0])
    output, errors = project.spawn("apply").communicate()
    assert "1 file written" in output, errors


def test_a_crash_costs_only_its_task():
    signals = [signal.SIGCONT, signal.SIGKILL, *[signal.SIGCONT] * 8]
    with Workers(2) as workers:
        results = workers.map(
            signal.raise_signal,
            signals,
            lambda each: workers.alone(signal.raise_signal, each, lambda _: "crashed"),
        )
        assert list(results) == [None, "crashed", *[None] * 8]


def test_a_file_that_hangs_the_decoder_is_refused(project):
    data = bytearray(project.file("a.nc", [0], format="NETCDF4").read_bytes())
    heap = data.index(b"GCOL") + 16
    data[heap : heap + 16] = bytes(16)  # HDF5 steps through a heap by its objects' sizes.
    project.write("raw/a.nc", bytes(data))
    project.file("b.nc", [1])
    assert "a.nc for main+0: [crash]" in project.refusal()
    assert_array_equal(project.open().v, [np.nan, 1])


def test_spools_of_killed_runs_are_swept_and_live_ones_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (dead := tmp_path / "planner-spool-dead").mkdir()
    with spool_folder() as live:
        for folder in (dead, live):
            os.utime(folder, (0, 0))
        with spool_folder() as new:
            assert set(map(str, tmp_path.iterdir())) == {live, new}
    assert list(tmp_path.iterdir()) == []


def test_bars_on_a_terminal_and_lines_elsewhere(project):
    project.file("a.nc", [0])
    assert project.spawn("plan").communicate()[1] == "met@main+0: reading 1 file\n"
    ours, theirs = pty.openpty()
    project.spawn("plan", stderr=theirs, env=os.environ | {"TERM": "xterm", "CI": ""}).communicate()
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert "━" in shown.decode()
    assert b"1/1" in shown


@pytest.mark.parametrize("argument", ["--help", "lint"])
def test_no_array_library_is_imported(project, argument):
    command = [sys.executable, "-X", "importtime", COMMAND, "-C", project.root, argument]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip().partition(".")[0] for line in report.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "xarray", "zarr", "icechunk", "netCDF4", "pandas", "pyarrow", "cftime"}
