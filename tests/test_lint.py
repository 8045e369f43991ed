import json

import pytest
from jsonschema import Draft202012Validator
from support import CHECKOUT, ID

GOOD = f"""\
id: {ID}
dataLocations:
  - {{kind: File, location: raw}}
instances:
  - rev_or_branch: main
    start: 2019-01-01
    default: true
    reader: {{format: netcdf}}
    cadence: 1h
"""


def created(project):
    return next(step for step in project.json("plan")["steps"] if step["step"] == "create-instance")


def test_one_run_reports_every_finding(project, file_regression):
    project.write("planner.yaml", "storage:\n  ulr: x\n  write_strategy: skp\n")
    project.write("datasets/met.yaml", GOOD)
    project.write("datasets/copy.yaml", GOOD + GOOD[GOOD.index("  - rev") :])
    project.write("datasets/tab.yaml", "id: x\n\tname: y\n")
    project.write("datasets/empty.yaml", "")
    project.write("datasets/a b.yaml", GOOD)
    project.write(
        "datasets/site/faults.yaml",
        """\
id: 12
licence: MIT
name: One
name: Two
dataLocations:
  - {Kind: File, location: "ftp://user:secret@example.org/raw"}
instances:
  - rev_or_branch: main
    build: -1
    start: 01/02/2019
    reader: {format: NetCDF, drop: x}
    cadance: 1min
  - rev_or_branch: next
    start: 2019-01-02
    end: 2019-01-01
    forever: maybe
    cadence: 1min
    tolerance: 40s
    attrs: {version: 1.10}
  - {rev_or_branch: a@b, start: 2019-02-30, cadence: 60, reader: }
""",
    )
    output = project.run("lint", exit=1)
    assert "secret" not in output
    file_regression.check(output)


@pytest.mark.parametrize(
    "typed", ["1234567", "1.10", "0123456", "1e10", "123e456", "2019-01-01", "true", "0x1f"]
)
def test_a_revision_means_what_was_typed(project, typed):
    project.write("datasets/met.yaml", GOOD.replace("main", typed))
    assert created(project)["instance"] == f"{typed}+0"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(
            ("2019-01-01", each)
            for each in (
                "'2019-01-01'",
                "2019/1/1",
                "20190101",
                "2019-01-01 00:00:00",
                "2019-01-01T01:00+01:00",
            )
        ),
        ("1h", "60 min"),
        ("true", "Yes"),
        ("\n", "\r\n"),
        ("id:", "\ufeff# title\n\n---\nid:"),
        (ID, ID.upper()),
        ("{format: netcdf}", "{<<: [{format: netcdf}], drop: [], files: '*'}"),
        ("    default", "    build: 0\n    end: null\n    attrs: {}\n    default"),
    ],
)
def test_another_spelling_is_the_same_instance(project, old, new):
    project.write("datasets/met.yaml", GOOD)
    expected = created(project)
    project.write("datasets/met.yaml", GOOD.replace(old, new))
    assert created(project) == expected


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (BOMB, "limit"),
        ("a: &a [*a]", "limit"),
        ("a: &a {<<: *a}", "limit"),
        ("[" * 5000, "limit"),
        ("#" * 300_000, "limit"),
        (b"name: caf\xe9", "yaml"),
        ("a: 1\n---\na: 2", "yaml"),
        ("a: *.nc", "yaml"),
        ("a: !include b", "yaml"),
        ("? [a]\n: b", "yaml"),
        ('name: "\\ud800"', "yaml"),
        ("%YAML 1.9\n---\na: 1", "yaml"),
        ("- a", "invalid-value"),
        ("instances: [1, {build: []}]", "invalid-value"),
        (GOOD + "    attrs: {a: .nan}", "ambiguous"),
        (GOOD + "    attrs: {a: [007]}", "ambiguous"),
        (GOOD + f"    attrs: {{a: {10**30}}}", "ambiguous"),
        (GOOD + "    attrs: {a: {b: c}}", "invalid-value"),
        (GOOD.replace("1h", "0s"), "invalid-value"),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_bad_yaml_is_a_finding(project, text, rule):
    project.write("datasets/met.yaml", text)
    assert f"[{rule}]" in project.run("lint", exit=1)


def test_the_path_names_the_collection(project):
    (project.root / "datasets/met.yaml").unlink()
    assert "[no-manifests]" in project.run("lint", exit=1)
    project.write("datasets/BCO/met.yaml", GOOD)
    assert created(project)["collection"] == "BCO.met"
    project.write("datasets/BCO.met.yml", GOOD.replace("6f1c", "0000"))
    assert "has the same name" in project.run("lint", exit=1)


@pytest.mark.parametrize("name", ["manifest", "settings"])
def test_every_key_has_a_description(name):
    def keys(schema):
        for key, inner in schema.get("items", schema).get("properties", {}).items():
            yield key, inner
            yield from keys(inner)

    schema = json.loads((CHECKOUT / f"schema/{name}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    page = (CHECKOUT / f"docs/{'manifests' if name == 'manifest' else name}.md").read_text()
    for key, inner in keys(schema):
        assert inner["description"], key
        assert key in page
