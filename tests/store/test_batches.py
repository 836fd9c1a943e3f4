"""Batches that are away at a provider."""

from promptdial.core.calls import CallSettings, Request
from promptdial.store.batches import OpenBatch, RequestOwner


def test_a_batch_is_open_from_its_upload_until_it_is_closed(store):
    batches = store.batches
    request = Request(b"key", "ann", "routing", "Hello", CallSettings())
    owner = RequestOwner(person="ann", task="routing")

    batches.uploaded("model", "file-1", [request])
    assert batches.open("model") == [OpenBatch(file="file-1", batch=None)]
    assert b"key" in batches

    batches.started("file-1", "batch-1")
    assert batches.open("model") == [OpenBatch(file="file-1", batch="batch-1")]
    assert batches.owners("file-1") == {b"key": owner}

    batches.close("file-1")
    assert batches.open("model") == []
    assert b"key" not in batches
