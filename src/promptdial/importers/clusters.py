"""Who was recruited together, from one column of the people."""

import pandas as pd

from promptdial.core.errors import PromptDialError, counted
from promptdial.importers.answers import AttributeAnswers


def clusters_in(
    answers: AttributeAnswers, people: int, notes: list[str]
) -> pd.Series | None:
    """Each person's cluster, or None if all are in one. It adds a note on them."""
    column = answers.attribute
    clusters = answers.by_person
    if not clusters:
        raise PromptDialError(
            f"`cluster` names '{column}', which is empty for everyone. "
            "Fill that column, or remove the key."
        )

    unplaced = people - len(clusters)
    cluster_count = len(set(clusters.values()))
    if cluster_count == 1 and not unplaced:
        notes.append(f"Everyone has the same {column}, so the verdict is about it.")
        return None

    count = counted(cluster_count, "cluster")
    note = f"People come in {count}, by {column}, and the cluster is the unit."
    if unplaced:
        note += f" {counted(unplaced, 'person')} in none: each counts as one."
    notes.append(note)
    return pd.Series(clusters, dtype=object).sort_index()
