"""Free memory, on a host and under the limits of containers and job schedulers."""

from types import SimpleNamespace

import psutil
import pytest

from promptdial.core.memory import free_memory, memory_within_reach

HOST = 64_000


@pytest.fixture(autouse=True)
def _host(monkeypatch):
    memory = SimpleNamespace(available=HOST, total=3 * HOST)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    monkeypatch.setattr(psutil, "swap_memory", lambda: SimpleNamespace(free=HOST))


def version_2(group, limit, usage, cached=0, read_twice=0):
    return {
        f"{group}memory.max": limit,
        f"{group}memory.current": usage,
        f"{group}memory.stat": f"inactive_file {cached}\nactive_file {read_twice}\n",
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
        ("0::/", version_2("", 2000, 1900, cached=700, read_twice=1000), 1800),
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


@pytest.mark.parametrize(("system", "hosts"), [("linux", 2), ("darwin", 3)])
def test_swap_brings_more_within_reach(system, hosts, tmp_path, monkeypatch):
    monkeypatch.setattr("promptdial.core.memory.sys", SimpleNamespace(platform=system))
    assert memory_within_reach(tmp_path) == hosts * HOST
