"""Faults in users' files, each with its place."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from lightning_app.errors import WickitError

Severity = Literal["error", "warning"]


@dataclass(frozen=True, order=True)
class Problem:
    """An error stops a job. A warning marks a row that is usable but looks wrong."""

    file: str
    line: int
    message: str
    severity: Severity = "error"

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


def problems_at(rows: pd.DataFrame, message: str, severity: Severity = "error") -> list[Problem]:
    """One problem a row. The message is a format string over the row's columns."""
    return [
        Problem(row["file"], row["line"], message.format(**row), severity)
        for row in rows.to_dict("records")
    ]


def raise_errors(problems: list[Problem], advice: str = "") -> None:
    errors = [problem for problem in problems if problem.severity == "error"]
    if errors:
        more = f" (and {len(errors) - 1} more{advice})" if len(errors) > 1 else ""
        raise WickitError(f"{errors[0]}{more}")
