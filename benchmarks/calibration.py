"""How often the product's findings are wrong, on simulated studies.

python benchmarks/calibration.py [--studies 1000] [--shuffles 999] [SETTING ...]

A setting simulates one study and says what happened in it. To add one, add a line to
`SETTINGS` in a module of `simulated`.
"""

import argparse

import numpy as np
import pandas as pd
from simulated import (
    baseline,
    designs,
    fixes,
    item_fixes,
    judges,
    languages,
    logs,
    plans,
    stress,
    turns,
    verdicts,
    why,
    wording_gates,
)
from simulated.studies import Setting

SETTINGS: dict[str, Setting] = {
    **verdicts.SETTINGS,
    **designs.SETTINGS,
    **fixes.SETTINGS,
    **item_fixes.SETTINGS,
    **stress.SETTINGS,
    **baseline.SETTINGS,
    **judges.SETTINGS,
    **languages.SETTINGS,
    **logs.SETTINGS,
    **plans.SETTINGS,
    **turns.SETTINGS,
    **why.SETTINGS,
    **wording_gates.SETTINGS,
}


def simulated(setting: str, studies: int, shuffles: int) -> pd.DataFrame:
    """A row for each study, with what happened. They are the same on every run."""
    simulate = SETTINGS[setting]
    events = []
    for seed in range(studies):
        rng = np.random.default_rng(seed)
        events.append(simulate(rng, shuffles))
    return pd.DataFrame(events)


def rates(setting: str, studies: int, shuffles: int) -> pd.Series:
    """The share of studies in which each event happened, or a figure's mean."""
    return simulated(setting, studies, shuffles).mean()


def summary(events: pd.DataFrame) -> str:
    figures = []
    for name, values in events.items():
        style = ".1%" if values.dtype == bool else ".1f"
        figures.append(f"{name} {values.mean():{style}}")
    return "; ".join(figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*", help=", ".join(SETTINGS))
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--shuffles", type=int, default=999)
    arguments = parser.parse_args()

    for setting in arguments.settings or SETTINGS:
        events = simulated(setting, arguments.studies, arguments.shuffles)
        print(f"{setting}: {summary(events)}", flush=True)


if __name__ == "__main__":
    main()
