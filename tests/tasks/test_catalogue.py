"""The built-in data files."""

import hashlib
from collections import Counter

from promptdial.tasks.catalogue import benchmarks, builtin_specs


def test_the_papers_groups_and_sizes():
    specs = builtin_specs().values()
    datasets_by_group = Counter()
    for spec in specs:
        # A task with no benchmark is a dataset of one item.
        datasets_by_group[spec.group] += max(1, len(spec.datasets))
    assert len(specs) == 25
    assert sorted(datasets_by_group.values()) == [1, 1, 3, 3, 4, 13, 14]


def test_the_real_benchmarks_have_the_pinned_checksums(data):
    for benchmark_name, benchmark in benchmarks().items():
        for file_name, pinned in benchmark.files.items():
            content = (data / benchmark_name / file_name).read_bytes()
            assert hashlib.sha256(content).hexdigest() == pinned.sha256
