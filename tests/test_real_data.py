"""Real instrument files, compared with xarray's own reading of them."""

import random
import shutil

import pytest
import xarray as xr
from support import instance


@pytest.fixture
def arm(real_data):
    return sorted((real_data / "arm-met-sgp-e13").iterdir())


def assert_holds(dataset, paths):
    """Every value of every file, and nothing in any other slot."""
    assert dataset.indexes["time"].is_monotonic_increasing
    assert dataset.indexes["time"].is_unique
    rest = dataset
    for path in paths:
        source = xr.load_dataset(path)
        assert set(source.variables) == set(dataset.variables)
        for name, expected in source.data_vars.items():
            xr.testing.assert_equal(dataset[name].sel(time=source.time), expected.broadcast_like(source.time))
            assert dataset[name].attrs.get("units") == expected.attrs.get("units")
        rest = rest.drop_sel(time=source.time)
    assert not any(variable.notnull().any() for variable in rest.data_vars.values())


def test_the_main_job(project, arm):
    project.manifest(instance(cadence="1min"), location=arm[0].parent)
    project.run("lint")
    assert "8 files to write" in project.run("plan")
    project.run("apply")
    dataset = project.open()
    assert_holds(dataset, arm)
    assert dataset.attrs["site_id"] == "sgp"
    assert project.json("plan")["steps"] == []


def test_the_january_week_in_any_order(project, arm):
    project.manifest(instance(cadence="1min"))
    results = []
    for seed in range(3):
        rng = random.Random(seed)
        for path in rng.sample(arm[:7], 7):
            shutil.copy(path, project.raw)
            if rng.random() < seed / 2:
                project.run("apply")
        project.run("apply")
        results.append(project.open())
        shutil.rmtree(project.store)
        for path in project.raw.iterdir():
            path.unlink()
    assert_holds(results[0], arm[:7])
    assert results[0].sizes == {"time": 7 * 1440}
    for other in results[1:]:
        xr.testing.assert_identical(other, results[0])


def test_the_may_extract_first(project, arm):
    project.manifest(instance(cadence="1min"))
    for path in (arm[7], arm[0]):
        shutil.copy(path, project.raw)
        project.run("apply")
    assert_holds(project.open(), [arm[0], arm[7]])


def test_gridded_currents_with_noisy_stamps(project, real_data):
    folder = real_data / "imos-hf-radar-turq"
    project.manifest(instance(start="2024-01-01"), location=folder)
    project.run("apply")
    dataset = project.open()
    assert dataset.time.dt.hour.values.tolist() == [0, 1, 2, 3]
    for hour, path in enumerate(sorted(folder.iterdir())):
        source = xr.load_dataset(path).isel(TIME=0, drop=True)
        xr.testing.assert_equal(dataset.isel(time=hour, drop=True), source)
