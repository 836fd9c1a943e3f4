"""Importing a file again, and withdrawing."""

from promptdial.core.calls import Answer
from promptdial.core.records import Membership, Prompt
from promptdial.core.scores import AuthorsScore

SCORE = AuthorsScore(
    person="ann",
    model="m",
    task="routing",
    dataset="tickets",
    metric="accuracy",
    score=75.0,
)


def import_ann(store, source, text, group):
    return store.contributions.replace_source(
        source,
        people={"ann"},
        prompts=[Prompt("ann", "routing", text, source)],
        memberships=[Membership("ann", "age", group, source)],
        scores=[SCORE],
    )


def test_a_file_replaces_what_it_said_before(store):
    assert import_ann(store, "a.csv", "first", "young")
    assert not import_ann(store, "a.csv", "first", "young")
    assert import_ann(store, "a.csv", "edited", "old")

    assert store.contributions.prompts() == [Prompt("ann", "routing", "edited")]
    edited_membership = Membership("ann", "age", "old", "a.csv")
    assert store.contributions.memberships() == [edited_membership]
    assert store.contributions.scores() == [SCORE]


def test_a_file_does_not_replace_what_another_said(store):
    import_ann(store, "a.csv", "first", "young")

    assert not import_ann(store, "b.csv", "second", "old")


def test_a_withdrawal_leaves_no_bytes_and_is_counted_once(store, tmp_path):
    contributions = store.contributions
    store.participants.enrol(
        "token",
        "consent",
        platform_id="platform-ann",
        submission="",
    )
    person = store.participants.person_of("platform-ann")
    store.answers.keep(b"key", person, "routing", Answer("a private reply"))

    contributions.withdraw(person)
    contributions.withdraw(person)

    assert contributions.rows_about(person) == {}
    assert contributions.withdrawn_count() == 1
    assert contributions.has_withdrawn(person)
    assert contributions.has_withdrawn("platform-ann")
    for path in tmp_path.iterdir():
        assert b"a private reply" not in path.read_bytes()
        assert b"platform-ann" not in path.read_bytes()
