"""Free memory, on a host and under the limits of containers and job schedulers."""

from types import SimpleNamespace

import psutil
import pytest

from promptdial.core.memory import free_memory

HOST = 64_000


@pytest.fixture(autouse=True)
def _host(monkeypatch):
    memory = SimpleNamespace(available=HOST)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)


def version_2(group, limit, usage, cached=0):
    return {
        f"{group}memory.max": limit,
        f"{group}memory.current": usage,
        f"{group}memory.stat": f"anon 1\ninactive_file {cached}\n",
    }


DOCKER_ON_VERSION_1 = {
    "memory/memory.limit_in_bytes": 2000,
    "memory/memory.usage_in_bytes": 900,
    "memory/memory.stat": "inactive_file 5\ntotal_inactive_file 400\n",
}
A_LIMIT_ON_THE_JOB = version_2("job/", 3000, 1000) | version_2("job/step/", "max", 9)


@pytest.mark.parametrize(
    ("memberships", "files", "expected"),
    [
        ("0::/", version_2("", "max", 100), HOST),
        ("0::/", version_2("", 2 * HOST, 100), HOST),
        ("0::/", version_2("", 2000, 1900, cached=700), 800),
        ("0::/", version_2("", 2000, 2100), 0),
        ("0::/job/step", A_LIMIT_ON_THE_JOB, 2000),
        ("4:cpu,cpuacct:/docker/a\n3:memory:/docker/a", DOCKER_ON_VERSION_1, 1500),
    ],
)
def test_the_tightest_limit_counts(memberships, files, expected, tmp_path):
    contents = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    contents["proc/self/cgroup"] = memberships
    for name, text in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(text))

    assert free_memory(tmp_path) == expected


def test_a_system_with_no_control_groups(tmp_path):
    assert free_memory(tmp_path) == HOST
