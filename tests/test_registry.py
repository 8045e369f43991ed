"""Edits to manifests that the store has already seen."""

import json
import shutil

import pytest
from numpy.testing import assert_array_equal
from support import OTHER_ID, instance

import planner


@pytest.fixture
def loaded(project):
    project.file("a.nc", [0, 1])
    project.run("apply")
    return project


def test_an_edit_is_held_back_while_files_keep_coming(loaded):
    loaded.manifest(instance(cadence="30min"), name="New title")
    loaded.file("b.nc", [2])
    output = loaded.run("apply", exit=1)
    assert "met.yaml:9:3: [immutable] cadence differs" in output
    assert "update name" in output
    assert_array_equal(loaded.open().v, [0, 1, 2])


def test_closing_and_forever_keep_the_repository(loaded):
    loaded.manifest(instance(end="2019-01-01T01:00"))
    assert "[end-only-closes] This end would cut off data" in loaded.run("apply", exit=1)
    loaded.manifest(instance(end="2019-01-02", forever=True))
    loaded.run("apply")
    assert loaded.commits() == 1
    loaded.manifest()
    output = loaded.run("apply", exit=1)
    assert "[end-only-closes]" in output
    assert "[forever]" in output


def test_moving_a_manifest_renames_the_collection(loaded):
    (loaded.root / "datasets/met.yaml").rename(loaded.root / "datasets/site.met.yaml")
    assert "rename from met" in loaded.run("apply")
    assert_array_equal(loaded.open("site.met").v, [0, 1])
    assert loaded.commits() == 1


def test_a_changed_id_is_refused(loaded):
    loaded.manifest(id=OTHER_ID)
    assert "[immutable] The store knows met by the id" in loaded.run("apply", exit=1)
    assert_array_equal(loaded.open().v, [0, 1])


def test_a_copied_manifest_never_writes_into_the_original(loaded):
    loaded.file("../elsewhere/x.nc", [5])
    loaded.file("b.nc", [2])
    loaded.manifest(file="z.yaml", location="elsewhere")
    assert "[unique-id]" in loaded.run("apply", exit=1)
    assert_array_equal(loaded.open().v, [0, 1, 2])


@pytest.mark.parametrize("change", ["instance", "manifest", "syntax", "all"])
def test_what_vanishes_from_the_manifests_stays_in_the_store(loaded, change):
    if change == "instance":
        loaded.manifest(instances=[])
    elif change == "syntax":
        loaded.write("datasets/met.yaml", "[")
    else:
        (loaded.root / "datasets/met.yaml").unlink()
    if change == "manifest":
        loaded.manifest(file="other.yaml", id=OTHER_ID, instances=[])
    output = loaded.run("apply", exit=1)
    assert ("[yaml]" if change == "syntax" else "[removal-reason]") in output
    assert loaded.run("plan", exit=1).count("[") == output.count("[")
    assert_array_equal(loaded.open().v, [0, 1])


def test_what_never_stored_anything_can_change_freely(project):
    project.run("apply")
    with pytest.raises(planner.PlannerError, match="no published data yet"):
        project.open()
    project.manifest(instance(rev_or_branch="next"))
    assert "unregister main+0" in project.run("apply")
    project.manifest(id=OTHER_ID)
    project.run("apply")
    assert [(each["instance"], each["status"]) for each in project.json("status")] == [
        ("main+0", "registered")
    ]


def test_the_default_moves_once_the_new_instance_has_caught_up(loaded):
    loaded.file("b.nc", [48])
    loaded.run("apply")
    (loaded.raw / "b.nc").unlink()
    instances = instance(default=False), instance(build=1, attrs={"new": True})
    loaded.manifest(*instances)
    assert "main+1 has not caught up: it lacks 2019-01-03" in loaded.run("apply", exit=1)
    assert (loaded.open().attrs, loaded.open("met@main+1").attrs) == ({}, {"new": True})
    loaded.manifest(*instances, accept_gaps=["2019-01-02..2019-01-03"])
    loaded.run("apply")
    assert loaded.open().attrs == {"new": True}


@pytest.mark.parametrize(
    ("files", "moves"),
    [
        ({"a.nc": [1]}, False),
        ({"a.nc": [0]}, False),
        ({"2019/a.nc": [0, 1]}, True),
        ({"x.nc": [0], "y.nc": [1, 2]}, True),
    ],
)
def test_catching_up_goes_by_times_not_by_names(loaded, files, moves):
    (loaded.raw / "a.nc").unlink()
    for name, hours in files.items():
        loaded.file(name, hours, v=[9.0] * len(hours))
    loaded.manifest(instance(default=False), instance(build=1))
    assert ("it lacks rows of 1" in loaded.run("apply", exit=1)) != moves
    assert loaded.open().v[0] == (9 if moves else 0)


def test_the_documented_way_to_correct_a_file(loaded):
    loaded.file("a-v2.nc", [0, 1], v=[8.0, 9.0])
    instances = instance(default=False), instance(build=1)
    loaded.manifest(*instances, exclude=["a.nc"])
    assert "make main+1 the default" in loaded.run("apply", exit=1)
    loaded.manifest(*instances, exclude=["a.nc", "a-v2.nc"])
    loaded.run("apply")
    assert_array_equal(loaded.open().v, [8, 9])


def test_a_deleted_repository_is_not_rebuilt_silently(loaded):
    shutil.rmtree(loaded.store / "repositories")
    assert "[drift]" in loaded.run("apply", exit=1)
    assert loaded.json("status")[0]["status"] == "missing"
    with pytest.raises(planner.PlannerError, match="missing"):
        loaded.open()


@pytest.mark.parametrize("part", ["chunks", "manifests", "snapshots"])
def test_a_damaged_repository_is_a_clear_error(project, part):
    for hour in range(20):
        project.file(f"{hour}.nc", [hour])
    project.run("apply")
    for path in project.store.glob(f"repositories/*/{part}/*"):
        path.write_bytes(path.read_bytes()[:50] + bytes(60) + path.read_bytes()[110:])
    assert "restore the folder from a backup" in project.run("apply", exit=1)


def test_a_lost_registry_is_made_again_without_loading_twice(loaded):
    loaded.write(".store/registry.json", "{")
    assert "is damaged" in loaded.run("apply", exit=1)
    (loaded.store / "registry.json").unlink()
    loaded.run("apply")
    assert loaded.commits() == 1
    assert_array_equal(loaded.open().v, [0, 1])


def test_a_newer_format_is_refused(loaded):
    loaded.write(".store/registry.json", json.dumps({"format": 2}))
    assert "Upgrade planner" in loaded.run("apply", exit=1)


@pytest.mark.parametrize(
    ("name", "hint"), [("mett", "Did you mean 'met'"), ("met@main", "Did you mean 'main")]
)
def test_open_dataset_suggests_names(loaded, name, hint):
    with pytest.raises(planner.PlannerError, match=hint):
        loaded.open(name)


def test_open_dataset_finds_the_store_by_itself(loaded, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(planner.PlannerError, match="no store at"):
        planner.open_dataset("met")
    monkeypatch.setenv("PLANNER_STORE", str(loaded.store))
    assert_array_equal(planner.open_dataset("met").v, [0, 1])
