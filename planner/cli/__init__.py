"""The `planner` command. Imports are lazy, so a command pays only for what it uses."""

import json
import os
import signal
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from planner.errors import PlannerError
from planner.report.text import lint_text, safe
lazy from planner.apply import observe, run
lazy from planner.manifest.project import find_root, load_project
lazy from planner.manifest.settings import require_settings
lazy from planner.policy import manifests
lazy from planner.report import looks
lazy from planner.report.plan_json import plan_json
lazy from planner.report.plan_text import plan_text
lazy from planner.report.progress import Progress
lazy from planner.store.folder import Store

_COLOURS = {"  + ": "green", "  - ": "red", "  ! ": "red", "  ~ ": "yellow", "  > ": "cyan"}

format_option = click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    help="Output format.",
)


class _Planner(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PlannerError as error:
            raise click.ClickException("\n".join(map(safe, str(error).split("\n")))) from None
        except BrokenPipeError:
            raise  # click ends quietly.
        except OSError as error:
            raise click.ClickException(
                safe(f"{error}. Check the path, its permissions and free space.")
            ) from None


def _show(lines: Iterable[str]) -> None:
    for line in lines:
        click.secho(safe(line), fg=_COLOURS.get(line[:4]))


def _show_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


@click.group(cls=_Planner, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C",
    "directory",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Run as if started in DIR.",
)
@click.version_option(package_name="planner")
def main(directory: Path | None) -> None:
    """Make an Icechunk store match the dataset manifests in git.

    Exit status: 0 fine; 1 findings, refused files or a failure; 2 wrong usage.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # End as cleanly as on Ctrl-C.
    if directory:
        os.chdir(directory)


@main.command()
def lint() -> None:
    """Check manifests and settings. Needs no store and no raw files."""
    project = load_project(find_root())
    findings = manifests.lint(project)
    _show(lint_text(findings, len(project.manifests)))
    sys.exit(1 if findings else 0)


@main.command()
@format_option
def plan(style: str) -> None:
    """Show what apply would do. Writes nothing to the store."""
    result = run.preview(load_project(find_root()), Progress())
    if style == "json":
        _show_json(plan_json(result))
    else:
        _show(plan_text(result, done=False))
    sys.exit(0 if result.clean else 1)


@main.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
def apply(names: tuple[str, ...]) -> None:
    """Make the store match all manifests, or the named ones."""
    result = run.apply(load_project(find_root()), names, Progress())
    _show(plan_text(result, done=True))
    sys.exit(0 if result.clean else 1)


@main.command()
@format_option
def status(style: str) -> None:
    """Show what each instance holds."""
    root = find_root()
    statuses = observe.read_status(Store(require_settings(root).url), load_project(root).manifests)
    if style == "json":
        _show_json(looks.status_json(statuses))
    else:
        _show(
            looks.status_text(statuses)
            if statuses
            else ["There are no manifests here, and the store is empty."]
        )


@main.command()
@click.argument("reference", metavar="NAME[@INSTANCE]")
@format_option
def log(reference: str, style: str) -> None:
    """Show every file that an instance has read, oldest first."""
    store = Store(require_settings(find_root()).url)
    entries, attributes = observe.read_log(store, reference, attributes=style == "json")
    if style == "json":
        _show_json(looks.log_json(entries, attributes))
    else:
        _show(looks.log_text(entries))


@main.group()
def config() -> None:
    """Look at the settings."""


@config.command()
@format_option
def show(style: str) -> None:
    """Show each setting in use, and where it came from."""
    settings = require_settings(find_root())
    if style == "json":
        _show_json(looks.config_json(settings))
    else:
        _show(looks.config_text(settings))
