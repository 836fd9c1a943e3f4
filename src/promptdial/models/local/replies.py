"""Replies while they are being written: how tokens are chosen, and when one ends."""

from dataclasses import dataclass, field

import numpy as np

from promptdial.core.calls import Answer, Keep, Request, Status
from promptdial.models.local.chat import Chat
from promptdial.models.local.logits import check_highest
from promptdial.models.local.thinking import Thinking


def sample(
    logits: np.ndarray,
    temperature: float,
    top_p: float,
    rng: np.random.Generator,
) -> int:
    """Draws a token from logits [vocabulary], using exactly one random number."""
    highest = logits.max()
    check_highest(highest)
    shifted = logits - highest
    weights = np.exp(shifted / np.float32(temperature))
    if top_p < 1:
        cutoff = _top_p_cutoff(weights, top_p)
        weights[weights < cutoff] = 0
    cumulative = np.cumsum(weights, dtype=np.float64)
    drawn = rng.random() * cumulative[-1]
    token = np.searchsorted(cumulative, drawn, side="right")
    return int(token)


def _top_p_cutoff(weights: np.ndarray, top_p: float) -> float:
    """Returns the smallest weight that top-p sampling keeps.

    It keeps the fewest tokens that hold the share `top_p` of all the weight.
    """
    falling = np.sort(weights)[::-1]
    cumulative = np.cumsum(falling, dtype=np.float64)
    weight_to_keep = top_p * cumulative[-1]
    last_kept = np.searchsorted(cumulative, weight_to_keep)
    return falling[last_kept]


@dataclass
class Reply:
    """The tokens written so far in answer to one prompt."""

    requests: list[Request]  # greedy requests with the same tokens share one reply
    prompt: list[int]
    max_tokens: int  # the request's cap, or less if the model's context ends sooner
    tokens: list[int] = field(default_factory=list)
    rng: np.random.Generator | None = None  # a greedy reply has none
    thinking: Thinking | None = None  # for a model that may think before it answers
    opening: str = ""  # the mark with which the prompt itself began the thinking

    @property
    def length(self) -> int:
        """The tokens of the prompt and the reply together."""
        return len(self.prompt) + len(self.tokens)

    @property
    def length_at_cap(self) -> int:
        """The greatest `length` that the reply can reach."""
        return len(self.prompt) + self.max_tokens

    @property
    def tokens_left(self) -> int:
        """The most tokens that the reply may still grow by."""
        return self.max_tokens - len(self.tokens)

    def advance(self, logits: np.ndarray, chat: Chat, keep: Keep) -> bool:
        """Adds the next token, and says whether the reply goes on.

        The token is chosen from logits [vocabulary]. A reply that ends hands its answer
        to `keep`.
        """
        token = self._choose(logits)
        if token in chat.stop_tokens:
            self._finish(Status.OK, chat, keep)
            return False
        self.tokens.append(token)
        if self.tokens_left <= 0:
            self._finish(Status.TRUNCATED, chat, keep)
            return False
        return True

    def _choose(self, logits: np.ndarray) -> int:
        if self.rng is None:
            token = int(logits.argmax())  # which is that of a NaN, if there is one
            check_highest(logits[token])
            return token
        settings = self.requests[0].settings
        return sample(logits, settings.temperature, settings.top_p, self.rng)

    def _finish(self, status: Status, chat: Chat, keep: Keep) -> None:
        answer = Answer(
            text=self._text(chat),
            status=status,
            tokens_in=len(self.prompt),
            tokens_out=len(self.tokens),
        )
        for request in self.requests:
            keep(request, answer)

    def _text(self, chat: Chat) -> str:
        if self.thinking is None:
            return chat.decode(self.tokens)
        return self.opening + self.thinking.decode(self.tokens, chat.decode)


def start_replies(
    chat: Chat,
    requests: list[Request],
    context: int,
    keep: Keep,
    thinking: Thinking | None = None,
) -> list[Reply]:
    """Tokenises requests for text.

    A request whose prompt fills the model's context is answered here instead.
    """
    texts = [chat.render(request) for request in requests]
    prompts = chat.encode(texts)
    replies = []
    greedy_replies: dict[tuple[int, ...], Reply] = {}
    for request, text, prompt in zip(requests, texts, prompts):
        context_left = context - len(prompt)
        if context_left <= 0:
            too_long = Answer(status=Status.TOO_LONG, tokens_in=len(prompt))
            keep(request, too_long)
            continue
        max_tokens = min(request.settings.max_tokens, context_left)
        reply = Reply(requests=[request], prompt=prompt, max_tokens=max_tokens)
        if thinking:
            reply.thinking = thinking
            reply.opening = thinking.marks.left_open(text)
        if request.settings.temperature > 0:
            reply.rng = np.random.default_rng(request.seed)
            replies.append(reply)
            continue
        # Greedy replies with the same cap and prompt are equal, so only one is written.
        identity = (max_tokens, *prompt)
        if identity in greedy_replies:
            greedy_replies[identity].requests.append(request)
        else:
            greedy_replies[identity] = reply
            replies.append(reply)
    return replies
