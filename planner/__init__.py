"""GitOps for scientific datasets."""

from planner.errors import PlannerError
lazy from planner.store.reading import open_dataset

__all__ = ["PlannerError", "open_dataset"]
