"""Submitting batches, leaving, and collecting them in a later run."""

from studies import answers_stored, at, biased, cli, routing_study, scores_of

from promptdial.models.endpoint import batch_api


def batch_sizes(server):
    return [len(server.batch_lines(batch)) for batch in server.batches]


def test_batches_are_submitted_left_and_collected(tmp_path, serve, monkeypatch):
    monkeypatch.setattr(batch_api, "MOST_REQUESTS", 30)
    server = serve(biased)
    study = routing_study(tmp_path / "batch", at(server, batch=True))

    # One of the 72 requests is an ordinary call. A second run submits nothing again.
    for _ in range(2):
        output = cli("run", study, expect=4).text
        assert "still running" in output
        assert batch_sizes(server) == [30, 30, 11]

    # The finished part is kept. Of the ten that expired, one is again an ordinary call.
    server.end_batches(expire_after=25)
    output = cli("run", study, expect=4).text
    assert "expired" in output
    assert answers_stored(study) == 63
    assert batch_sizes(server)[-1] == 9

    server.end_batches()
    cli("run", study, "--wait")
    assert len(server.bodies) == 2

    unbatched = routing_study(tmp_path / "plain", at(server))
    cli("run", unbatched)
    assert scores_of(study).equals(scores_of(unbatched))


def test_a_batch_file_keeps_under_the_size_limit(tmp_path, serve, monkeypatch):
    monkeypatch.setattr(batch_api, "MOST_BYTES", 5000)
    server = serve()
    study = routing_study(tmp_path, at(server, batch=True))

    cli("run", study, expect=4)

    for content in server.files.values():
        assert len(content) <= 5000
    assert sum(batch_sizes(server)) == 71


def test_a_batch_whose_id_was_never_noted_is_recovered_and_not_paid_for_twice(
    tmp_path, serve, monkeypatch
):
    create = batch_api.BatchApi.create

    def create_and_be_interrupted(api, file_id):
        create(api, file_id)
        raise KeyboardInterrupt

    server = serve()
    study = routing_study(tmp_path, at(server, batch=True))
    with monkeypatch.context() as patch:
        patch.setattr(batch_api.BatchApi, "create", create_and_be_interrupted)
        cli("run", study, expect=4)

    server.end_batches()
    cli("run", study)

    assert len(server.batches) == 1
