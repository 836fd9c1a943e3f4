"""Facts about the machine."""

from promptdial.core.machine import usable_cores


def test_a_container_with_no_quota_may_use_every_core(tmp_path):
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert usable_cores(tmp_path) == usable_cores(tmp_path / "absent")


def test_the_cores_follow_a_containers_quota(tmp_path):
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    assert usable_cores(tmp_path) == 1
