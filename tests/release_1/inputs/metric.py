"""A user's metric, which relies on each of its three arguments."""


def score(answer, references, item):
    if answer not in item["text"]:
        return None
    return 0.75 if references[0] in answer else 0.25
