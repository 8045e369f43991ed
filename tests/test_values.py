"""Values are stored exactly, or the file is refused."""

import netCDF4
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_array_equal
from support import HOURS, instance, write_netcdf

NAN = np.nan


def times(*texts):
    return np.array(texts, "datetime64[ns]")


def both_orders(project, first, second):
    """Apply two files one after the other, into one collection for each order."""
    (project.root / "datasets/met.yaml").unlink()
    for build, order in enumerate([("a.nc", "b.nc"), ("b.nc", "a.nc")]):
        folder = f"order{build}"
        project.manifest(
            instance(chunks={"time": 2}),
            file=f"{folder}.yaml",
            id=f"{build + 1:032}",
            location=f"raw/{folder}",
        )
        for name in order:
            project.file(
                f"{folder}/{name}", [0] if name == "a.nc" else [3], **(first if name == "a.nc" else second)
            )
            project.run("apply")
    xr.testing.assert_identical(project.open("order0"), project.open("order1"))
    return project.open("order0")


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (np.int16([7]), np.int32([70000]), [7, 70000]),
        (np.int32([2**24 + 1]), np.float32([2.5]), [2**24 + 1, 2.5]),
        (np.float32([0.5]), np.float64([0.1]), [0.5, 0.1]),
        (
            ("time", np.int32([60]), {"units": "seconds"}),
            ("time", np.int16([5]), {"units": "seconds"}),
            [60, 5],
        ),
        (np.int16([0]), np.int16([-32768]), [0, -32768]),
        (np.int8([-128]), ("time", np.int8([-1]), {"_Unsigned": "true"}), [-128, 255]),
        (
            ("time", np.int16([1500]), {"scale_factor": 0.001}),
            ("time", np.int16([3000]), {"scale_factor": 0.01, "add_offset": 10.0}),
            [1.5, 40],
        ),
        (("time", np.int16([-9]), {"missing_value": -9}), np.int16([-9]), [NAN, -9]),
        (("time", np.float32([1e20]), {"missing_value": 1e20}), np.float32([9.96921e36]), [NAN, NAN]),
        (("time", [-1.0], {"missing_value": "-1"}), ("time", [9.0], {"valid_max": 5.0}), [NAN, 9]),
    ],
)
def test_each_file_is_decoded_by_itself_and_types_widen(project, first, second, expected):
    dataset = both_orders(project, {"v": first}, {"v": second})
    assert_array_equal(dataset.v, [expected[0], NAN, NAN, expected[1]])


def test_variables_come_and_go(project):
    dataset = both_orders(project, {"v": np.int32([0])}, {"w": np.int32([0])})
    assert_array_equal(dataset.v, [0, NAN, NAN, NAN])
    assert_array_equal(dataset.w, [NAN, NAN, NAN, 0])


def test_text(project):
    characters = np.frombuffer("föö\0".encode(), "S1").reshape(1, -1)
    dataset = both_orders(project, {"v": ("time n", characters)}, {"v": ["foobar"], "format": "NETCDF4"})
    assert dataset.v.values.tolist() == ["föö", "", "", "foobar"]


def test_text_fill_values_are_missing(project):
    strings = ("time", ["N/A", "ok"], {"missing_value": "N/A"})
    characters = ("time n", np.frombuffer(b"---a-b", "S1").reshape(2, 3), {"_FillValue": b"-"})
    flags = ("time", np.frombuffer(b" 1", "S1"), {"_FillValue": b" "})
    project.file("a.nc", [0, 1], s=strings, c=characters, f=flags, format="NETCDF4")
    project.run("apply")
    assert [project.open()[name].values.tolist() for name in "scf"] == [["", "ok"], ["", "a-b"], ["", "1"]]


def test_attributes_that_differ_only_in_spelling_are_shared(project):
    position = {"lat": [1.0], "lon": ("time", [2.0], {"coordinates": 3, "bounds": [0.0, 3.0]})}
    first = {"v": ("time", [1.0], {"units": "K", "coordinates": "lat lon"})}
    second = {"v": ("time", [1.0], {"units": "K ", "coordinates": "lon  lat"})}
    dataset = both_orders(project, position | first, position | second)
    assert (dataset.v.units, set(dataset.coords)) == ("K", {"time", "lat", "lon"})


def test_unwritten_last_rows_are_no_rows(project):
    project.file("a.nc", [0, 1, NAN], v=[5, NAN, NAN], lat=("", 1.0))
    project.file("b.nc", [2, NAN], v=[5.0, 6.0])
    assert "b.nc for main+0: [time] Row 2 has no time stamp" in project.refusal()
    assert_array_equal(project.open().v, [5, NAN])


def test_a_wild_value_in_another_time_variable_is_named(project):
    project.file("a.nc", [0, 1], seen=("time", [0, 1e20], {"units": HOURS}))
    assert "In 'seen', row 2 is 1e+20" in project.refusal()


def test_scalars_follow_time_and_only_shared_attributes_stay(project):
    first = {"lat": ("", 13.1, {"a": 1, "b": 1}), "attrs": {"site": "X", "serial": 1, "odd": NAN}}
    second = {"lat": ("", 48.2, {"a": 1, "b": 2}), "attrs": {"site": "X", "serial": 2, "odd": NAN}}
    dataset = both_orders(project, first, second)
    assert_array_equal(dataset.lat, [13.1, NAN, NAN, 48.2])
    assert (dataset.attrs, dataset.lat.attrs) == ({"site": "X", "odd": "nan"}, {"a": 1})
    logged = [entry["attributes"] for entry in project.json("log", "order0")]
    assert [(each["global"]["serial"], each["variables"]["lat"]["b"]) for each in logged] == [(1, 1), (2, 2)]


def test_the_manifest_attributes_win(project):
    project.manifest(instance(attrs={"title": "Ours", "level": 2}))
    for hour in (0, 1):
        project.file(f"{hour}.nc", [hour], attrs={"title": "Theirs"})
        project.run("apply")
    assert project.open().attrs == {"title": "Ours", "level": 2}


@pytest.mark.parametrize("dims", ["time x y", "x time y", "x y time"])
def test_time_at_any_position(project, dims):
    cube = xr.DataArray(np.arange(36.0).reshape(4, 3, 3), dims=("time", "x", "y"))
    project.manifest(instance(chunks={"time": 3}))
    project.file("a.nc", [3, 2], v=(dims, cube[[3, 2]].transpose(*dims.split()).values))
    project.run("apply")
    project.file("b.nc", [0, 1], v=("y time x", cube[:2].transpose("y", "time", "x").values))
    project.run("apply")
    xr.testing.assert_equal(project.open().v.drop_vars("time"), cube.transpose(*dims.split()))


def test_what_xarray_writes_comes_back(project):
    time = times("2019-01-01T00", "2019-01-01T01")
    source = xr.Dataset(
        {
            "v": (("time", "sid"), np.float32([[1, NAN], [np.inf, -0.0]])),
            "seen": ("time", times("NaT", "2018-12-31T23:59:59.123456789")),
            "wait": ("time", np.array(["NaT", 5], "timedelta64[s]")),
            "ok": ("time", [True, False]),
            "big": ("time", np.uint64([2**53, 0])),
            "none": (("time", "nothing"), np.zeros((2, 0))),
        },
        {"time": time, "sid": ["G01", "E12"], "gate": ("sid", np.int32([5, 6]))},
    )
    source.to_netcdf(project.raw / "a.nc")
    project.run("apply")
    xr.testing.assert_equal(project.open(), source)
    assert project.open().gate.dtype == "int32"


@pytest.mark.parametrize(
    ("first", "second", "named"),
    [
        (
            {"v": ("time", [1.0], {"units": "degC"})},
            {"v": ("time", [2.0], {"units": "K"})},
            "'K' here and units 'degC'",
        ),
        ({"x": ("x", [1.0, 2.0])}, {"x": ("x", [1.0, 2.5])}, "2.5 at position 1 here and 2.0"),
        ({"v": ("time x", [[1.0]])}, {"v": ("time x", [[1.0, 2.0]])}, "length 2 here and 1"),
        ({"v": [1.0]}, {"v": ("time x", [[1.0]])}, "(time, x) here and (time)"),
        ({"v": [1.0]}, {"v": ["a"], "format": "NETCDF4"}, "text values here and float64"),
        ({"lat": ("", 13.1)}, {"lat": ("", 48.2)}, "48.2 here and 13.1"),
        ({"lat": ("", 13.1)}, {"lat": [48.2]}, "48.2 here and 13.1"),
        ({"v": [1.0]}, {"v": [2**53 + 1], "format": "NETCDF4"}, "9007199254740993"),
    ],
)
def test_a_misfit_is_refused_with_both_values(project, first, second, named):
    project.manifest(instance(reader={"static": ["lat"]}))
    project.file("a.nc", [0], **first)
    project.run("apply")
    before = project.open()
    project.file("b.nc", [1], extra=[1.0], **second)
    assert named in project.refusal()
    xr.testing.assert_identical(project.open(), before)


def test_repeated_stamps_collapse_only_if_they_agree(project):
    project.file("a.nc", [1, 0, 1, 0], v=[NAN, 5, NAN, 5])
    project.file("b.nc", [2, 3, 2], v=[1.0, 2.0, 3.0])
    assert "Rows 1 and 3 both belong at 2019-01-01T02:00:00, with 'v' = 1.0 and 3.0" in project.refusal()
    assert_array_equal(project.open().v, [5, NAN])


def test_stamps_off_the_cadence_name_the_row_and_a_remedy_that_works(project):
    project.file("a.nc", [-1 / 3600, 1, 2 + 2 / 3600], v=[0.0, 1, 2])
    reason = project.refusal()
    assert "Row 3 is stamped 2019-01-01T02:00:02, 2s from the nearest slot, 2019-01-01T02:00:00" in reason
    assert "`tolerance: 2s`" in reason
    assert "`cadence`" in reason
    project.manifest(instance(tolerance="2s"))
    project.run("apply")
    dataset = project.open()
    assert_array_equal(dataset.v, [0, 1, 2])
    assert_array_equal(
        dataset.time_measured, times("2018-12-31T23:59:59", "2019-01-01T01", "2019-01-01T02:00:02")
    )


@pytest.mark.parametrize(
    ("hours", "named"),
    [
        ([0, 24 * 365 * 200, 1], "Row 2 is stamped 2218"),
        ([0, 1, 24 * 365 * 4], "Row 3 is stamped 2022-12-31"),
        ([24 * 365 * 200], "more than ten years from now"),
        ([0, NAN, 1], "Row 2 has no time stamp"),
        ([0, 1, -24 * 365 * 49], "Row 3 is stamped 1970"),
        ([0, 1e18], "row 2 is 1e+18"),
    ],
)
def test_a_wild_stamp_refuses_the_file(project, hours, named):
    project.file("a.nc", hours)
    assert named in project.refusal()


@pytest.mark.parametrize(
    ("value", "attrs"),
    [
        (0.0, {"units": "seconds since 2019-01-01 06:00:00 0:00"}),
        (0.0, {"units": "seconds since 2019-1-1 00:00:00 -6:00"}),
        (0.0, {"units": "Seconds since 2019-01-01T11:30:00+0530"}),
        (3629167200.0, {"units": "seconds since 1904-01-01 00:00:00.000 00:00"}),
        (25202.24999999999, {"units": "days since 1950-01-01 00:00:00 UTC"}),
        (737061.25, {"units": "days since 0001-01-01"}),
        (737059.25, {"units": "days since 0001-01-01", "calendar": "proleptic_gregorian"}),
        (np.int64(1546322400000), {"units": "milliseconds since 1970-01-01T00:00:00Z"}),
    ],
)
def test_time_units(project, value, attrs):
    project.manifest(instance(start="2019-01-01T06:00"))
    write_netcdf(project.raw / "a.nc", {"t": ("row", [value], attrs), "v": ("row", [1.0])}, format="NETCDF4")
    project.run("apply")
    assert_array_equal(project.open().time, times("2019-01-01T06"))


@pytest.mark.parametrize(
    "attrs",
    [
        {},
        {"units": "h"},
        {"units": f"{HOURS} 0600"},
        {"units": "months since 2019-01-01"},
        {"units": f"{HOURS} CET"},
        {"units": HOURS, "calendar": "360_day"},
    ],
)
def test_unusable_time_units_ask_for_time_units(project, attrs):
    write_netcdf(project.raw / "a.nc", {"time": ("time", [1.0], attrs), "v": ("time", [1.0])})
    assert "reader.time_units" in project.refusal()
    project.manifest(instance(reader={"time_units": HOURS}))
    project.run("apply")
    assert_array_equal(project.open().v, [NAN, 1])


def test_two_candidates_for_time_ask_which(project):
    write_netcdf(
        project.raw / "a.nc",
        {name: ("n", [hour], {"units": HOURS}) for hour, name in zip((0.0, 1.0), "ab", strict=True)},
    )
    assert "Several variables hold times: a, b" in project.refusal()
    project.manifest(instance(reader={"time": "b"}))
    project.run("apply")
    assert_array_equal(project.open().a, times("NaT", "2019-01-01T00"))


def test_files_of_one_instant(project):
    for hour in (0.0, 1.0):
        variables = {"time": ("", hour, {"units": HOURS}), "x": ("x", [5.0, 6.0]), "v": ("x", [hour, 9])}
        write_netcdf(project.raw / f"{hour}.nc", variables)
    project.run("apply")
    assert_array_equal(project.open().v.sel(x=[5, 6]), [[0, 9], [1, 9]])


def test_bounds_take_the_units_of_their_file(project):
    for day in (1, 2):
        time = ("time", [0.0], {"units": f"hours since 2019-01-0{day}", "bounds": "b"})
        write_netcdf(project.raw / f"{day}.nc", {"time": time, "b": ("time two", [[0.0, 1.0]])})
    project.run("apply")
    assert_array_equal(project.open().b[-1], times("2019-01-02T00", "2019-01-02T01"))


def test_units_that_only_look_like_times_stay_numbers(project):
    project.file("a.nc", [0], v=("time", [3.0], {"units": "seconds since power-up"}))
    project.run("apply")
    assert (project.open().v.item(), project.open().v.attrs) == (
        3,
        {"source_units": "seconds since power-up"},
    )


def test_groups_and_compound_types_are_never_dropped_silently(project):
    with netCDF4.Dataset(project.file("a.nc", [0], format="NETCDF4"), "a") as file:
        file.createGroup("diagnostics")
        file.createVariable("pair", file.createCompoundType(np.dtype("f4,i4"), "pair_t"), ("time",))
    assert "diagnostics" in project.refusal()
    project.manifest(instance(reader={"drop": ["diagnostics"]}))
    assert "'pair'" in project.refusal()
    project.manifest(instance(reader={"drop": ["diagnostics", "pair"]}))
    project.run("apply")
    assert list(project.open()) == ["v"]


def test_a_file_that_is_nearly_all_header(project):
    whole = project.file("a.nc", [0], v=[1.1], attrs={f"a{n}": "text" * 9 for n in range(30)}).read_bytes()
    for cut in range(1, 60):
        project.write(f"raw/cut{cut}.nc", whole[:-cut])
    assert project.run("apply", exit=1).count("[damaged]") == 59
    assert_array_equal(project.open().v, [1.1])


def test_a_small_file_that_decodes_past_the_limit(project):
    with netCDF4.Dataset(project.file("a.nc", [0], format="NETCDF4"), "a") as file:
        file.createDimension("x", 10**9)
        file.createVariable("huge", "f8", ("time", "x"), chunksizes=(1, 1000))
    assert "[limit] The file decodes to 8,000,000,016 bytes" in project.refusal()


def test_a_forecast_is_no_wild_stamp(project):
    start = np.datetime64("now", "D") + np.timedelta64(1000, "D")
    project.manifest(instance(start=str(start)))
    write_netcdf(project.raw / "a.nc", {"time": ("time", [0.0], {"units": f"hours since {start}"})})
    project.run("apply")
    assert_array_equal(project.open().time, [start])


def test_a_cadence_below_a_second(project):
    project.manifest(instance(cadence="50ms"))
    write_netcdf(project.raw / "a.nc", {"time": ("time", [0.05, 0.1], {"units": "seconds since 2019-01-01"})})
    project.run("apply")
    assert_array_equal(
        project.open().time, times("2019-01-01", "2019-01-01T00:00:00.05", "2019-01-01T00:00:00.1")
    )
