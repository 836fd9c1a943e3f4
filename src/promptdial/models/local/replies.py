"""A reply in the making: its next token, and when it ends."""

from dataclasses import dataclass, field

import numpy as np

from promptdial.core.calls import Answer, Keep, Request, Status
from promptdial.models.local.chat import Chat


def sample(logits: np.ndarray, temperature: float, top_p: float, rng: np.random.Generator) -> int:
    weights = np.exp((logits - logits.max()) / np.float32(temperature))
    if top_p < 1:
        falling = np.sort(weights)[::-1]
        running = np.cumsum(falling, dtype=np.float64)
        weights[weights < falling[np.searchsorted(running, top_p * running[-1])]] = 0
    running = np.cumsum(weights, dtype=np.float64)
    return int(np.searchsorted(running, rng.random() * running[-1], side="right"))


@dataclass
class Reply:
    requests: list[Request]  # greedy requests with the same tokens share one reply
    prompt: list[int]
    room: int
    tokens: list[int] = field(default_factory=list)
    rng: np.random.Generator | None = None

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.tokens)

    def advance(self, logits: np.ndarray, chat: Chat, keep: Keep) -> bool:
        """Choose the next token. A reply that ends is handed to `keep`, and the result is False."""
        settings = self.requests[0].settings
        token = sample(logits, settings.temperature, settings.top_p, self.rng) if self.rng else int(logits.argmax())
        stopped = token in chat.stop_tokens
        if not stopped:
            self.tokens.append(token)
            if len(self.tokens) < self.room:
                return True
        status = Status.OK if stopped else Status.TRUNCATED
        answer = Answer(chat.decode(self.tokens), status, len(self.prompt), len(self.tokens))
        for request in self.requests:
            keep(request, answer)
        return False


def start_replies(chat: Chat, requests: list[Request], context: int, keep: Keep) -> list[Reply]:
    replies: dict[object, Reply] = {}
    for request, prompt in zip(requests, chat.encode([chat.render(request) for request in requests])):
        if len(prompt) >= context:
            keep(request, Answer(status=Status.TOO_LONG, tokens_in=len(prompt)))
            continue
        room = min(request.settings.max_tokens, context - len(prompt))
        if request.settings.temperature > 0:
            replies[len(replies)] = Reply([request], prompt, room, rng=np.random.default_rng(request.seed))
        else:
            replies.setdefault((room, *prompt), Reply([], prompt, room)).requests.append(request)
    return list(replies.values())
