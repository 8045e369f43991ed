"""Write the synthetic raw files in examples/data. No instrument measured them."""

from pathlib import Path

import numpy as np
import xarray as xr

DATA = Path(__file__).parent / "data"
LABEL = {"source": "Synthetic example, written by examples/make_data.py. Not a measurement."}


def save(dataset: xr.Dataset, folder: str, day: str, file_format: str) -> None:
    (DATA / folder).mkdir(parents=True, exist_ok=True)
    path = DATA / folder / f"synthetic-{folder}-{day}.nc"
    encoding = {"time": {"units": f"seconds since {day}", "dtype": "int32"}}
    dataset.assign_attrs(LABEL).to_netcdf(path, format=file_format, encoding=encoding)


def main() -> None:
    rng = np.random.default_rng(1)
    for day in ("2024-06-01", "2024-06-02", "2024-06-04"):
        time = xr.date_range(day, periods=144, freq="10min")
        cycle = -np.cos(np.linspace(0, 2 * np.pi, time.size)) + rng.normal(0, 0.05, time.size)
        variables = {
            "temperature": ("time", (17 + 5 * cycle).round(1).astype("float32"), {"units": "degC"}),
            "humidity": ("time", (70 - 15 * cycle).round().astype("int16"), {"units": "%"}),
            "altitude": ((), 318.0, {"units": "m"}),
        }
        save(xr.Dataset(variables, {"time": time}), "met", day, "NETCDF3_CLASSIC")
    for day in ("2024-06-01", "2024-06-02"):
        time = xr.date_range(day, periods=24, freq="1h")
        height = np.arange(100, 900, 100, dtype="int32")
        speed = (np.log(height) + rng.normal(0, 0.5, (time.size, height.size))).round(1).astype("float32")
        coordinates = {"time": time, "height": ("height", height, {"units": "m"})}
        dataset = xr.Dataset({"wind_speed": (("time", "height"), speed, {"units": "m s-1"})}, coordinates)
        save(dataset, "wind", day, "NETCDF4")


if __name__ == "__main__":
    main()
