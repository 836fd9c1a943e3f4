"""Generating text: which cores write which replies.

A reply's prompt is first *prefilled*, and the reply then joins a decoding batch. The
two take turns, since prefilling pauses whenever the batch has no room.

Many replies are written fastest in lanes, each with a batch of its own. But every step
of a batch reads all the weights, however few replies it has, and several cores read
faster than one. So when the lanes' batches have grown thin, what is left of them goes
into one batch for all the cores.

Most replies end far below their cap, so keeping room for every cap would leave a batch
small. The first round therefore looks only a short *horizon* ahead. Replies that it has
to set aside go on in a second round, which keeps room for their whole cap.
"""

import math
from collections import deque
from collections.abc import Iterator
from itertools import chain
from statistics import mean

from promptdial.core.calls import Answer, Keep, Request
from promptdial.models.engine.decoding import DecodingBatch, Room
from promptdial.models.engine.lanes import cut_into_pieces, run_in_lanes
from promptdial.models.engine.network import Network
from promptdial.models.engine.prefill import prefill
from promptdial.models.engine.resources import Resources
from promptdial.models.local.chat import Chat
from promptdial.models.local.replies import Reply

_USUAL_REPLY_TOKENS = 64  # the first round's horizon
_THIN_BATCH = 16  # with fewer replies a lane, cores do better to share each operation
_FEWEST_REPLIES_A_LANE = 4  # fewer do not repay loading the weights for lanes
_IDLE_SHARE_OF_LANES = 0.25  # when so many have stopped, the others hand over too

_Finished = list[tuple[Request, Answer]]


def generate(
    resources: Resources,
    replies: list[Reply],
    chat: Chat,
    keep: Keep,
) -> None:
    """Writes every reply to its end.

    Keys and values stay within the working memory, unless a single reply needs more.
    """
    lane_room = Room.for_replies(replies, _lane_tokens(resources), _USUAL_REPLY_TOKENS)
    if _lanes_pay(resources, replies, lane_room):
        replies = _first_round_in_lanes(resources, replies, chat, keep, lane_room)
    else:
        replies = _round(resources, replies, chat, keep, _USUAL_REPLY_TOKENS)
    while replies:
        whole_cap = max(reply.tokens_left for reply in replies)
        replies = _round(resources, replies, chat, keep, whole_cap)


def _round(
    resources: Resources,
    replies: list[Reply],
    chat: Chat,
    keep: Keep,
    horizon: int,
) -> list[Reply]:
    """Runs one batch on all the cores, and returns the replies that it set aside."""
    network = resources.network_for_all_cores()
    room = Room.for_replies(replies, resources.cache_tokens, horizon)
    batch = DecodingBatch(network, chat, keep, room)
    batch.finish(prefill(network, replies))
    return batch.set_aside


def _lane_tokens(resources: Resources) -> int:
    """A lane's share of the cache. Half of that is kept for the batch that follows."""
    share = resources.cache_tokens // (2 * resources.cores)
    return share - resources.lane_scratch_tokens


def _lanes_pay(resources: Resources, replies: list[Reply], room: Room) -> bool:
    if not resources.holds_both_networks:
        return False
    if len(replies) < _FEWEST_REPLIES_A_LANE * resources.cores:
        return False
    usual_length = mean(reply.length for reply in replies) + _USUAL_REPLY_TOKENS
    return room.tokens > 2 * _THIN_BATCH * usual_length


def _first_round_in_lanes(
    resources: Resources,
    replies: list[Reply],
    chat: Chat,
    keep: Keep,
    room: Room,
) -> list[Reply]:
    """Returns the replies that were set aside."""
    work = _SharedWork(replies, resources.cores)
    network = resources.network_for_lanes()
    lanes = [_Lane(network, chat, room) for _ in range(resources.cores)]
    jobs = [lane.run(work) for lane in lanes]
    for finished in run_in_lanes(jobs, resources.cores):
        for request, answer in finished:
            keep(request, answer)

    batches = [lane.batch for lane in lanes]
    if any(len(batch) for batch in batches):
        room = room._replace(tokens=resources.cache_tokens // 2)
        last = DecodingBatch(resources.network_for_all_cores(), chat, keep, room)
        last.finish(chain.from_iterable(batch.hand_over() for batch in batches))
        batches.append(last)
    return [reply for batch in batches for reply in batch.set_aside]


class _SharedWork:
    """What the lanes take their replies from. Its deques are safe between threads."""

    def __init__(self, replies: list[Reply], lanes: int) -> None:
        prompts = [reply.prompt for reply in replies]
        stems = [reply.requests[0].stem for reply in replies]
        self._pieces = deque(cut_into_pieces(replies, prompts, stems, lanes))
        self._most_idle = math.ceil(_IDLE_SHARE_OF_LANES * lanes)
        self.idle: deque[_Lane] = deque()

    def pieces(self) -> Iterator[list[Reply]]:
        """Yields pieces that no other lane has taken."""
        while True:
            try:
                piece = self._pieces.popleft()
            except IndexError:
                return
            yield piece

    @property
    def is_winding_down(self) -> bool:
        return len(self.idle) >= self._most_idle


class _Lane:
    """One core's batch. Its answers wait for the caller's thread, which stores them."""

    def __init__(self, network: Network, chat: Chat, room: Room) -> None:
        self._network = network
        finished: _Finished = []

        # A method here would make a cycle, which keeps the weights after `close`.
        def hold(request: Request, answer: Answer) -> None:
            finished.append((request, answer))

        self._finished = finished
        self.batch = DecodingBatch(network, chat, hold, room)

    def run(self, work: _SharedWork) -> Iterator[_Finished]:
        """Yields after each pass through the network, with the answers that it gave."""
        for piece in work.pieces():
            for _ in self.batch.take_in(prefill(self._network, piece)):
                yield self._take_finished()
        while len(self.batch) >= _THIN_BATCH and not work.is_winding_down:
            self.batch.step()
            yield self._take_finished()
        work.idle.append(self)

    def _take_finished(self) -> _Finished:
        finished = self._finished.copy()
        self._finished.clear()
        return finished
