"""Installs outside the checkout. Libraries come from the test environment, so nothing is downloaded."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
from support import CHECKOUT, git


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def python(tmp_path):
    """An interpreter with the libraries but without planner, whose own .pth file is not followed."""
    folder = tmp_path / "env"
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/python"


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_main_job_outside_the_checkout(project, tmp_path, python, route):
    source = tmp_path / "source"
    shutil.copytree(CHECKOUT, source, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    if route == "wheel":
        run(python, "-m", "pip", "wheel", *offline, "--wheel-dir", tmp_path, source)
        (target,) = tmp_path.glob("*.whl")
    else:
        for command in ("init", "add .", "commit --message release"):
            git(source, *command.split())
        target = f"git+{source.as_uri()}"
    run(python, "-m", "pip", "install", *offline, "--ignore-installed", target)
    shutil.rmtree(source)
    project.file("a.nc", [0, 1])
    for command in ("lint", "plan", "apply"):
        run(python.with_name("planner"), command, cwd=project.root)
    script = "import planner; print(planner.__file__, planner.open_dataset('met').v.values)"
    output = run(python, "-c", script, cwd=project.root)
    assert output.startswith(str(python.parent.parent))
    assert output.endswith("[0. 1.]\n")


def test_the_documented_way_to_read_without_planner(project, python):
    project.file("a.nc", [0, 2], v=[5.0, 6.0])
    project.run("apply")
    (script,) = re.findall(
        r"```python\n(import json.*?)```", (CHECKOUT / "docs/store.md").read_text(), re.DOTALL
    )
    script = (
        "import sys; sys.modules['planner'] = None\n"
        + script.replace("demo.met", "met")
        + ("print(list(dataset), dataset.v.values, dataset.time.values[-1].astype('M8[h]'))")
    )
    assert run(python, "-W", "error", "-c", script, cwd=project.root) == "['v'] [ 5. nan  6.] 2019-01-01T02\n"


def test_the_examples_and_the_plan_in_the_readme(tmp_path):
    options = {"cwd": CHECKOUT, "env": os.environ | {"PLANNER_STORE": str(tmp_path / "store")}}
    plan = run(sys.executable, "-m", "planner", "plan", **options)
    assert plan.partition("\n\n")[0] in (CHECKOUT / "README.md").read_text()
    run(sys.executable, "-m", "planner", "apply", **options)
    assert "wind_speed" in run(sys.executable, "examples/show.py", **options)
