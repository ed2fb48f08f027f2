"""Faults in users' files, each with its place."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from lightning_app.errors import WickitError

# An error stops a job. A warning marks a row that is usable but looks wrong. A consequence is a
# sound row that cannot be used because of an error elsewhere.
Severity = Literal["error", "warning", "consequence"]


@dataclass(frozen=True, order=True)
class Problem:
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


def reject(
    rows: pd.DataFrame,
    faulty: pd.Series | np.ndarray,
    message: str,
    problems: list[Problem],
    severity: Severity = "error",
) -> None:
    """Report the faulty rows and clear their ``usable``. A row gets only its first fault."""
    if (faulty := faulty & rows.usable).any():
        problems += problems_at(rows[faulty], message, severity)
        rows["usable"] &= ~faulty


def summary(problems: list[Problem], advice: str = "") -> str:
    more = f" (and {len(problems) - 1:,} more{advice})" if len(problems) > 1 else ""
    return f"{min(problems)}{more}"


def raise_errors(problems: list[Problem], advice: str = "") -> None:
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise WickitError(summary(errors, advice))
