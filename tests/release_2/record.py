"""Records release 2's pins and fixtures: `python tests/release_2/record.py`.

Run it only before that release is published. Afterwards they never change.
"""

import contextlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent / "support"), str(HERE.parent / "release_1")]

from keeping import FIXTURE, write_fixture  # noqa: E402
from pinning import FOLDER, proxying_server  # noqa: E402
from ruamel.yaml import YAML  # noqa: E402
from scenarios import SCENARIOS, shapes_in  # noqa: E402
from surface import SURFACES  # noqa: E402

# Pages are large, and the rest hold no state.
_NOT_KEPT = shutil.ignore_patterns("*.html", "tables", "*-lock", "__pycache__")


def save(name, content):
    path = HERE / "pins" / f"{name}.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    yaml = YAML()
    yaml.default_flow_style = False
    yaml.width = 1000
    yaml.dump(content, path)


def record(scratch):
    for surface in SURFACES:
        save(surface.__name__, surface())

    for scenario in SCENARIOS:
        folder = shutil.copytree(FOLDER / "inputs", scratch / scenario.__name__)
        with contextlib.chdir(folder), proxying_server() as server:
            scenario(folder, server)
        save(f"outputs/{scenario.__name__}", shapes_in(folder / "out"))

    (calibrated_fix,) = (scratch / "calibration/out/fixes").glob("*.json")
    folder = scratch / "fixture"
    folder.mkdir()
    with contextlib.chdir(folder), proxying_server() as server:
        write_fixture(server, calibrated_fix)
    shutil.copy(FIXTURE / "README.md", folder)
    shutil.rmtree(FIXTURE)
    shutil.copytree(folder, FIXTURE, ignore=_NOT_KEPT)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PROMPTDIAL_CACHE"] = f"{scratch}/cache"
        record(Path(scratch))
