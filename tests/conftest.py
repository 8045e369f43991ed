import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import Project

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PLANNER_STORE", raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def real_data():
    if not (folder := os.environ.get("PLANNER_REAL_DATA")):
        pytest.skip("PLANNER_REAL_DATA does not name a folder of real instrument files")
    return Path(folder)
