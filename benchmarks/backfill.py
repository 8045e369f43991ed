"""Time `planner apply` beside a peer script on the same raw files, each as a whole process.

BENCH is the folder with workloads.py and peers.py.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import click
import icechunk
import xarray as xr

import planner

CADENCE = {"met": "1min", "profiler": "15s", "gnss": "5s"}
MANIFEST = """\
id: {id}
dataLocations: [{{kind: File, location: raw}}]
instances:
  - {{rev_or_branch: main, start: 2020-01-01, default: true, reader: {{format: netcdf}}, cadence: {cadence}}}
"""


def timed(command: list[str | Path], store: Path) -> float:
    shutil.rmtree(store, ignore_errors=True)
    os.sync()
    start = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise click.ClickException(result.stdout + result.stderr)
    return time.perf_counter() - start


def require_equal_values(ours: Path, theirs: Path) -> None:
    dataset = planner.open_dataset("bench", store=ours)
    session = icechunk.Repository.open(icechunk.local_filesystem_storage(str(theirs))).readonly_session(
        "main"
    )
    expected = xr.open_zarr(session.store, consolidated=False, chunks=None)
    for name in expected.variables:
        xr.testing.assert_equal(dataset[name], expected[name])


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


@click.command(help=__doc__)
@click.argument("bench", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--workload", type=click.Choice(list(CADENCE)), default="met", show_default=True)
@click.option(
    "--peer", type=click.Choice(["eager", "mfdataset", "append"]), default="eager", show_default=True
)
@click.option("--scale", default=1.0, show_default=True, help="Multiplies the number of files.")
@click.option("--seed", default=1, show_default=True)
@click.option("--runs", default=5, show_default=True)
def main(bench: Path, workload: str, peer: str, scale: float, seed: int, runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        stores = {"planner": root / "ours", peer: root / "theirs"}
        os.environ["PLANNER_STORE"] = str(stores["planner"])
        options = [workload, root / "raw", f"--scale={scale}", f"--seed={seed}"]
        subprocess.run([sys.executable, bench / "workloads.py", *options], check=True)
        (root / "datasets").mkdir()
        (root / "datasets/bench.yaml").write_text(MANIFEST.format(id=uuid.uuid4(), cadence=CADENCE[workload]))
        commands: dict[str, list[str | Path]] = {
            "planner": [Path(sys.executable).with_name("planner"), "-C", root, "apply"],
            peer: [sys.executable, bench / "peers.py", peer, root / "raw", stores[peer]],
        }
        # In turn, so that both meet the same load on the machine.
        rounds = [{name: timed(commands[name], stores[name]) for name in commands} for _ in range(runs)]
        require_equal_values(*stores.values())
        medians = {name: statistics.median(each[name] for each in rounds) for name in commands}
        click.echo(
            f"{workload}, scale {scale:g}, seed {seed}, median of {runs}, {os.process_cpu_count()} cores"
        )
        for name, seconds in medians.items():
            click.echo(f"  {name:10} {seconds:6.2f} s  {megabytes(stores[name]):8.1f} MB stored")
        click.echo(f"  planner is {medians[peer] / medians['planner']:.2f}x as fast, with equal values")


if __name__ == "__main__":
    main()
