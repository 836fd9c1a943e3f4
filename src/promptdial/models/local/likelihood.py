"""Scoring whole continuations as branches of one trie."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from promptdial.core.calls import Answer, Keep, Request, Status
from promptdial.models.local.chat import Chat
from promptdial.models.local.trie import Trie, common_length

# Given a trie and its wanted nodes in rising order, yields their logits in blocks, in that order.
TrieLogits = Callable[[Trie, np.ndarray], Iterator[np.ndarray]]


class Branch(NamedTuple):
    request: int
    inputs: list[int]  # the last token is only predicted, so it never runs
    targets: list[int]


def branches(chat: Chat, requests: list[Request], context: int, keep: Keep) -> list[Branch]:
    """Whole texts are tokenised, since a prefix tokenised alone ends differently. Over-long ones are answered here."""
    found = []
    for number, request in enumerate(requests):
        prefill = request.settings.prefill.rstrip()
        lead = chat.render(request) + prefill
        space = " " if prefill else ""
        alone, *wholes = chat.encode([lead, *(lead + space + text for text in request.settings.continuations)])
        if max(map(len, wholes)) - 1 > context:
            keep(request, Answer(status=Status.TOO_LONG, tokens_in=len(alone)))
            continue
        start = max(1, min(min(common_length(alone, whole), len(whole) - 1) for whole in wholes))
        found += [Branch(number, whole[:-1], whole[start:]) for whole in wholes]
    return found


def score(requests: list[Request], found: list[Branch], logits_of: TrieLogits) -> Iterator[tuple[Request, Answer]]:
    trie = Trie.pack(
        [branch.inputs for branch in found],
        [len(branch.targets) for branch in found],
        [requests[branch.request].stem for branch in found],
    )
    reads: dict[int, list[tuple[int, int]]] = defaultdict(list)
    members: dict[int, list[int]] = defaultdict(list)
    outstanding = [0] * len(requests)
    for index, (branch, nodes) in enumerate(zip(found, trie.tails)):
        members[branch.request].append(index)
        outstanding[branch.request] += len(nodes)
        for node, target in zip(nodes, branch.targets):
            reads[node].append((index, target))
    totals = [0.0] * len(found)
    wanted = sorted(reads)
    rows = (row for block in logits_of(trie, np.array(wanted)) for row in block)
    for node, logits in zip(wanted, rows):
        peak = logits.max()
        normaliser = float(peak) + float(np.log(np.exp(logits - peak).sum()))
        for index, target in reads[node]:
            totals[index] += float(logits[target]) - normaliser
            number = found[index].request
            outstanding[number] -= 1
            if not outstanding[number]:
                own = members[number]
                lengths = [len(found[member].targets) for member in own]
                tokens_in = len(found[own[0]].inputs) + 1 - lengths[0]
                logprobs = tuple(totals[member] for member in own)
                best = requests[number].settings.continuations[int(np.argmax(logprobs))]
                yield requests[number], Answer(best, Status.OK, tokens_in, 0, logprobs, tuple(lengths))
