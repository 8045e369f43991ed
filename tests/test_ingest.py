"""Which files a run takes, and what the `skip` strategy does with them."""

import hashlib
import os
import shutil
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import OTHER_ID, git, instance

NAN = np.nan


def test_plan_writes_nothing(project):
    project.file("a.nc", [0, 1])
    project.run("plan")
    assert not project.store.exists()
    project.run("apply")
    project.file("b.nc", [2])
    project.write("raw/c.nc", "")
    before = project.store_state()
    for command in ("status", "log met", "config show"):
        project.run(*command.split())
    project.run("plan", exit=1)
    assert project.store_state() == before


def test_a_second_apply_changes_nothing(project):
    path = project.file("a.nc", [0, 1])
    project.run("apply")
    before = project.store_state()
    assert "Nothing to do" in project.run("apply")
    path.touch()
    assert "Nothing to do" in project.run("apply")
    assert project.store_state() == before
    assert project.commits() == 1
    assert project.json("plan")["steps"] == []


def test_unchanged_files_are_not_read_again(project):
    project.file("a.nc", [0])
    time.sleep(0.05)
    assert "reading 1 file" in project.spawn("apply").communicate()[1]
    assert project.spawn("plan").communicate()[1] == ""


def test_a_rewrite_that_keeps_size_and_date_is_noticed(project):
    status = project.file("a.nc", [0], v=[1.0]).stat()
    time.sleep(0.05)
    project.run("apply")
    os.utime(project.file("a.nc", [0], v=[2.0]), ns=(status.st_atime_ns, status.st_mtime_ns))
    time.sleep(0.05)
    assert "[overlap]" in project.refusal()
    assert_array_equal(project.open().v, [1])


def test_a_copy_under_another_name_is_logged_once_and_not_written(project):
    shutil.copy(project.file("a.nc", [0, 1]), project.raw / "b.nc")
    project.run("apply")
    project.run("apply")
    assert project.actions() == [("a.nc", "written"), ("b.nc", "unchanged")]
    assert_array_equal(project.open().v, [0, 1])


@pytest.mark.parametrize("hours", [[3, 4], [0, 1], [2], [0, 9]])
@pytest.mark.parametrize("same_run", [True, False])
def test_another_file_over_stored_times_is_refused(project, hours, same_run):
    project.file("a.nc", [1, 3])
    if not same_run:
        project.run("apply")
    project.file("b.nc", hours)
    project.file("c.nc", [4])
    reason = project.refusal()
    assert "refuse b.nc" in reason
    assert "from a.nc" in reason
    assert_array_equal(project.open().v, [NAN, 1, NAN, 3, 4])


def test_a_refusal_stays_until_it_is_resolved_and_is_logged_once(project):
    project.file("a.nc", [0])
    project.file("b.nc", [0], v=[5.0])
    project.refusal()
    project.refusal()
    assert "b.nc" in project.run("plan", exit=1)
    assert project.commits() == 1
    project.manifest(exclude=["b.*"])
    assert project.json("plan")["steps"] == []
    project.manifest()
    project.file("b.nc", [1])
    project.run("apply")
    assert project.actions() == [("a.nc", "written"), ("b.nc", "refused"), ("b.nc", "written")]


def test_a_reused_name_with_other_times_is_a_new_file(project):
    for hour in (0, 1):
        project.file("logger.nc", [hour])
        project.run("apply")
    assert_array_equal(project.open().v, [0, 1])


def test_one_name_in_two_locations(project):
    project.file("old/x.nc", [0])
    project.file("new/x.nc", [1])
    project.manifest(dataLocations=[{"kind": "File", "location": f"raw/{each}"} for each in ("old", "new")])
    project.run("apply")
    assert_array_equal(project.open().v, [0, 1])
    assert project.json("plan")["steps"] == []


def test_a_file_that_disappears_removes_nothing(project):
    path = project.file("a.nc", [0])
    project.run("apply")
    path.unlink()
    project.run("apply")
    assert_array_equal(project.open().v, [0])


@pytest.mark.parametrize("format", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_bad_files_are_refused_by_name_and_the_rest_stored(project, format):
    whole = project.file("cut.nc", range(1, 3000), format=format).read_bytes()
    project.write("raw/cut.nc", whole[:-8])
    project.write("raw/head.nc", whole[:40])
    project.write("raw/empty.nc", "")
    project.write("raw/page.nc", "<html>404</html>")
    project.file("no-rows.nc", [])
    (project.raw / "link.nc").symlink_to("nowhere")
    os.mkfifo(project.raw / "pipe.nc")
    project.file("sound.nc", [0])
    output = project.run("apply", exit=1)
    rules = {"cut": "damaged", "head": "damaged", "empty": "empty", "page": "format", "no-rows": "empty"}
    for name, rule in (rules | {"link": "unreadable", "pipe": "unreadable"}).items():
        assert f"refuse {name}.nc for main+0: [{rule}]" in output
    assert_array_equal(project.open().v, [0])
    project.write("raw/cut.nc", whole)
    project.run("apply", exit=1)
    assert_array_equal(project.open().v, range(3000))


@pytest.mark.parametrize("command", ["plan", "apply"])
def test_a_missing_folder_is_an_error_and_holds_back_only_its_collection(project, command):
    project.manifest(location="unmounted")
    project.manifest(file="other.yaml", id=OTHER_ID)
    project.file("a.nc", [0])
    output = project.run(command, exit=1)
    assert "datasets/met.yaml:4:3: [location] Cannot list" in output
    assert "no files" not in output
    assert output.count("register the collection") == 1
    assert "+ write 1 file" in output


def test_selection_by_glob(project):
    for hour, name in enumerate(
        ["a.nc", "2019/01/B.NC", "c.tmp.nc", "bad/d.nc", ".e.nc", ".old/f.nc", "g.txt"]
    ):
        project.file(name, [hour])
    (project.raw / "2019/loop").symlink_to(project.raw)
    project.manifest(instance(reader={"files": "*.nc"}), exclude=["*.tmp.nc", "bad"])
    project.run("apply")
    assert project.actions() == [("2019/01/B.NC", "written"), ("a.nc", "written")]


def test_a_glob_that_selects_nothing_says_so(project):
    project.file("a.nc", [0])
    project.manifest(instance(reader={"files": "*.cdf"}))
    assert "reader.files (*.cdf) and `exclude` leave none of 1 file" in project.run("plan")


def test_odd_file_names_stay_text(project):
    path = project.file("a.nc", [0])
    path.rename(project.raw / os.fsdecode(b"caf\xe9 [red]\n\x1b[2J.nc"))
    assert "caf\\xe9 [red]\\n\\x1b[2J.nc" in project.run("apply")
    assert project.json("plan")["steps"] == []


def test_rows_outside_the_extent_are_counted(project):
    project.manifest(instance(end="2019-01-01T02:00"))
    project.file("a.nc", [-1.5, -1, 0, 1, 2])
    project.file("b.nc", [7])
    project.run("apply")
    assert_array_equal(project.open().v, [0, 1])
    log = [(each["action"], each["rows"], each["rows_outside"]) for each in project.json("log", "met")]
    assert log == [("written", 2, 3), ("outside", 0, 1)]
    assert project.json("plan")["steps"] == []


def test_files_come_inside_when_an_empty_instance_gets_a_later_end(project):
    project.manifest(instance(end="2019-01-01T01:00"))
    project.file("a.nc", [1])
    project.run("apply")
    project.manifest()
    project.run("apply")
    assert_array_equal(project.open().v, [NAN, 1])


def test_the_log_book_has_provenance(project):
    path = project.file("a.nc", [0, 1], attrs={"serial": "A1"})
    git(project.root, "init", "--quiet")
    git(project.root, "add", "datasets")
    git(project.root, "commit", "--quiet", "--message", "Add met")
    project.run("apply")
    project.manifest(name="Edited")
    project.file("b.nc", [2])
    project.run("apply")
    first, second = project.json("log", "met@main+0")
    head = git(project.root, "rev-parse", "HEAD")
    assert (first["manifest_commit"], second["manifest_commit"]) == (head, f"{head}-dirty")
    assert (first["sha256"], first["size"]) == (
        hashlib.sha256(path.read_bytes()).hexdigest(),
        path.stat().st_size,
    )
    assert (first["first"], first["last"]) == ("2019-01-01T00:00:00Z", "2019-01-01T01:00:00Z")
    assert (first["strategy"], first["attributes"]["global"]) == ("skip", {"serial": "A1"})


def test_a_checkout_without_a_commit(project):
    git(project.root, "init", "--quiet")
    project.file("a.nc", [0])
    project.run("apply")
    assert project.json("log", "met")[0]["manifest_commit"] is None


def test_apply_by_name(project):
    project.write("datasets/broken.yaml", "[")
    project.file("a.nc", [0])
    assert "Did you mean 'met'?" in project.run("apply", "mett", exit=1)
    project.run("apply", "met")
    assert_array_equal(project.open().v, [0])


def test_gaps_take_no_chunks(project):
    project.file("a.nc", [0])
    project.file("b.nc", [24 * 1000])
    project.run("apply")
    session = project.repository().readonly_session("main")
    assert sum(session.get_chunk_payload("/v", [index]) is not None for index in range(40)) == 2
