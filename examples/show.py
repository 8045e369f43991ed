"""Print the example datasets. `make demo` runs this after it has applied them."""

import planner

if __name__ == "__main__":
    met = planner.open_dataset("demo.met")
    print(met, end="\n\n")
    print("Daily mean temperature; 3 June has no file:")
    print(met.temperature.resample(time="1D").mean().to_series().round(1).to_string(), end="\n\n")
    print(planner.open_dataset("demo.wind"))
