import tempfile
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support import Project, instance

from planner.store.axis import DayBlocks
from planner.times import (
    DAY,
    EARLIEST,
    LATEST,
    SECOND,
    format_duration,
    format_instant,
    parse_duration,
    parse_instant,
)

files = st.tuples(
    st.integers(0, 40),
    st.lists(st.integers(0, 6), min_size=1, unique=True),
    st.sampled_from(["int16", "int32", "float32", "float64"]),
    st.sampled_from(["v", "w"]),
)


@settings(max_examples=20)
@given(
    st.lists(st.lists(files, min_size=1, max_size=4), min_size=1, max_size=3),
    st.integers(1, 9),
    st.integers(1, 3),
)
def test_the_store_equals_a_dictionary(deliveries, chunk_rows, batch_files):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.manifest(instance(chunks={"time": chunk_rows}))
        project.write("planner.yaml", f"ingest: {{batch_files: {batch_files}}}")
        model, spans, number, refused = {}, [], 0, False
        for delivery in deliveries:
            for first, offsets, dtype, name in delivery:
                number += 1
                hours = [first + offset for offset in offsets]
                values = np.array([100 * number + hour for hour in hours], dtype)
                project.file(f"{number:02}.nc", hours, **{name: values})
                if any(low <= max(hours) and min(hours) <= high for low, high in spans):
                    refused = True
                else:
                    spans.append((min(hours), max(hours)))
                    model |= {(name, hour): value for hour, value in zip(hours, values, strict=True)}
            planned = project.run("plan", exit=int(refused)).splitlines()
            assert project.run("apply", exit=int(refused)).splitlines()[:-1] == planned[:-1]
        dataset = project.open()
        hours = range(max(high for _, high in spans) + 1)
        assert_array_equal(dataset.time, np.datetime64("2019-01-01T00") + np.array(hours, "timedelta64[h]"))
        assert set(dataset) == {name for name, _ in model}
        for name in dataset:
            assert_array_equal(dataset[name], [model.get((name, hour), np.nan) for hour in hours])


@given(st.integers(EARLIEST, LATEST - 4000 * DAY), st.integers(2, DAY), st.integers(0, 3000), st.data())
def test_a_stamp_within_tolerance_finds_its_slot(start, cadence, slot, data):
    tolerance = data.draw(st.integers(0, (cadence - 1) // 2))
    stamp = start + slot * cadence + data.draw(st.integers(-tolerance, tolerance))
    _, slots = DayBlocks(start, cadence, None, tolerance).place(np.array([stamp]), now=LATEST)
    assert slots.tolist() == [slot]


@given(st.sampled_from([1, 5, 15, 60, 600, 3600, 86400]), st.integers(1, 2**21))
def test_chunks_are_whole_days_or_whole_fractions_within_the_aim(seconds, row_bytes):
    rows, per_day = DayBlocks(0, seconds * SECOND, None, 0).chunk_rows(row_bytes), 86400 // seconds
    assert per_day % rows == 0 or rows % per_day == 0
    assert rows == 32 * per_day or 2**20 <= rows * row_bytes <= 2**21


@given(st.integers(EARLIEST // 1000, LATEST // 1000), st.integers(0, 3660 * DAY))
def test_times_read_back_as_they_are_shown(microseconds, length):
    assert parse_instant(format_instant(microseconds * 1000)) == microseconds * 1000
    assert parse_duration(format_duration(length)) == length
