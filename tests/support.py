"""A dataset repository on disk, driven through the command."""

import json
import subprocess
import sys
from pathlib import Path

import icechunk
import netCDF4
import numpy as np
from click.testing import CliRunner
from ruamel.yaml import YAML

import planner
from planner.cli import main

CHECKOUT = Path(__file__).parent.parent
COMMAND = str(Path(sys.executable).with_name("planner"))
ID = "6f1c1c9e-8a57-4d0e-9f0b-1f6f3a1f2b11"
OTHER_ID = "0b7e2f54-31c8-4f0a-8d55-7a9c1e6b4d22"
HOURS = "hours since 2019-01-01"


def instance(*, reader=None, **keys):
    base = {"rev_or_branch": "main", "start": "2019-01-01", "default": True, "cadence": "1h"}
    return base | {"reader": {"format": "netcdf", **(reader or {})}} | keys


def git(folder, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", "-C", folder, *identity, *args], text=True).strip()


def write_netcdf(path, variables, *, attrs=None, format="NETCDF3_CLASSIC"):
    """`variables` maps names to (dims, values) or (dims, values, attrs). Values go in as they are."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with netCDF4.Dataset(path, "w", format=format) as file:
        file.setncatts(attrs or {})
        for name, (dims, values, *rest) in variables.items():
            values, own, dims = np.asarray(values), dict(*rest), dims.split()
            for dim, size in zip(dims, values.shape, strict=True):
                if dim not in file.dimensions:
                    file.createDimension(dim, size)
            dtype = str if values.dtype.kind == "U" else values.dtype
            variable = file.createVariable(name, dtype, dims, fill_value=own.pop("_FillValue", None))
            variable.set_auto_maskandscale(False)
            variable.setncatts(own)
            variable[...] = values
    return path


class Project:
    def __init__(self, root):
        self.root = root
        self.raw = root / "raw"
        self.store = root / ".store"
        self.raw.mkdir(parents=True)
        self.manifest()

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def manifest(self, *instances, file="met.yaml", location="raw", **keys):
        data = {"id": ID, "dataLocations": [{"kind": "File", "location": str(location)}]}
        data |= {"instances": list(instances or [instance()])} | keys
        YAML().dump(data, self.write(f"datasets/{file}", ""))

    def file(self, name, hours, *, attrs=None, format="NETCDF3_CLASSIC", **variables):
        """A raw file stamped at these hours. Without variables it has `v`, equal to the hour."""
        hours = np.array(hours, "float64")
        variables = {
            key: each if isinstance(each, tuple) else ("time", each)
            for key, each in (variables or {"v": hours}).items()
        }
        time = {"time": ("time", hours, {"units": HOURS})}
        return write_netcdf(self.raw / name, time | variables, attrs=attrs, format=format)

    def run(self, *args, exit=0):
        result = CliRunner().invoke(main, ["-C", str(self.root), *args], catch_exceptions=False)
        assert result.exit_code == exit, result.output
        return result.stdout + (result.stderr if "Error" in result.stderr else "")

    def json(self, *args, exit=0):
        return json.loads(self.run(*args, "--format", "json", exit=exit))

    def spawn(self, *args, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([COMMAND, "-C", self.root, *args], **pipes | options)

    def open(self, name="met"):
        return planner.open_dataset(name, store=self.store).load()

    def actions(self, name="met"):
        return [(entry["name"], entry["action"]) for entry in self.json("log", name)]

    def refusal(self):
        """Apply, and give the reason for the one file that it refuses."""
        output = self.run("apply", exit=1)
        assert output.count("! refuse") == 1, output
        return output[output.index("! refuse") :]

    def repository(self):
        (path,) = (self.store / "repositories").iterdir()
        return icechunk.Repository.open(icechunk.local_filesystem_storage(str(path)))

    def commits(self):
        return len(list(self.repository().ancestry(branch="main"))) - 1

    def store_state(self):
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in self.store.rglob("*")}
