"""What the commands print, as golden files. `pytest --force-regen` writes them again."""

import re
import shutil

import pytest
from support import OTHER_ID, instance


def steady(output):
    """Without the time of the run, and the hashes of bytes that the netCDF library chooses."""
    output = re.sub(r"(?m)^\d{4}-\S+", "YYYY-MM-DDTHH:MM:SS", output)
    return re.sub(r"(?<=[ \"])([0-9a-f]{64}|[0-9a-f]{12})\b", lambda match: "#" * len(match[0]), output)


@pytest.fixture(params=["new", "later"])
def scene(request, project):
    project.file("a.nc", [0, 1, 24])
    if request.param == "later":
        project.manifest(instance(), instance(rev_or_branch="trial", default=False, reader={"files": "none"}))
        project.manifest(file="unused.yaml", id=OTHER_ID, instances=[])
        project.run("apply")
        for path in (project.root / "datasets").iterdir():
            path.unlink()
        instances = instance(default=False, end="2020-01-01"), instance(build=1, start="2019-01-01T01:00")
        project.manifest(*instances, file="site.met.yaml", license="CC0-1.0")
        shutil.copy(project.file("b.nc", [72]), project.raw / "b-again.nc")
        project.file("c.nc", [-5])
    project.file("d.nc", [24, 25])
    project.file("e.nc", [100.5])
    return project


def test_plan_text(scene, file_regression):
    file_regression.check(steady(scene.run("plan", exit=1)))


def test_plan_json(scene, file_regression):
    file_regression.check(steady(scene.run("plan", "--format", "json", exit=1)), extension=".json")


def test_status_and_log(project, file_regression):
    project.file("a.nc", [0, 24])
    project.write("raw/b.nc", "")
    project.run("apply", exit=1)
    project.manifest(instance(), instance(build=1, default=False))
    output = project.run("status") + "\n" + project.run("log", "met")
    file_regression.check(steady(output))


def test_config_says_where_each_value_came_from(project, monkeypatch):
    assert project.json("config", "show")["storage"]["url"] == {
        "value": str(project.store),
        "origin": "default",
    }
    project.write("planner.yaml", "storage:\n  url: a\n  write_strategy: skip\n")
    monkeypatch.setenv("PLANNER_STORE", "/srv/b")
    expected = (
        "Storage\n  url             /srv/b  (PLANNER_STORE)\n  write_strategy  skip    (planner.yaml:3:3)\n"
    )
    assert project.run("config", "show").startswith(expected)


def test_a_store_address_is_refused_without_being_shown(project, monkeypatch):
    monkeypatch.setenv("PLANNER_STORE", "s3://key:secret@bucket")
    output = project.run("apply", exit=1)
    assert "s3://" in output
    assert "secret" not in output


def test_a_store_that_cannot_be_made(project):
    project.write(".store", "a file")
    assert ".store" in project.run("apply", exit=1)


def test_wrong_usage_exits_2(project):
    project.run("plan", "--format", "xml", exit=2)
