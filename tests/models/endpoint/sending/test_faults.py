"""Reading the wait that a server asks for."""

import time
from email.utils import formatdate

import pytest

from promptdial.models.endpoint.sending.faults import retry_after


def test_a_wait_is_read_in_seconds():
    assert retry_after({"Retry-After": "7"}) == 7


def test_a_wait_in_milliseconds_is_preferred():
    headers = {"retry-after-ms": "1500", "Retry-After": "7"}
    assert retry_after(headers) == 1.5


def test_a_wait_is_read_from_a_date():
    in_a_minute = formatdate(time.time() + 60, usegmt=True)
    assert 50 < retry_after({"Retry-After": in_a_minute}) <= 60


@pytest.mark.parametrize("value", ["soon", "nan"])
def test_a_wait_that_makes_no_sense_is_ignored(value):
    assert retry_after({"Retry-After": value}) is None
