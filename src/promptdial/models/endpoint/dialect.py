"""Which settings a server accepts, learnt from what it rejects."""

import re
from typing import Any

from promptdial.core.calls import Request
from promptdial.models.endpoint.spec import ServerSpec

# llama-server and vLLM apply their own cut-offs and penalties unless each is switched off.
_NEUTRAL = {
    "top_k": -1,
    "min_p": 0.0,
    "repetition_penalty": 1.0,
    "repeat_penalty": 1.0,
    "presence_penalty": 0.0,
    "frequency_penalty": 0.0,
}
_OPTIONAL = (*_NEUTRAL, "seed", "top_p", "temperature")


class Dialect:
    def __init__(self, spec: ServerSpec) -> None:
        self._spec = spec
        self.rejected: set[str] = set()

    def body(self, request: Request) -> dict[str, Any]:
        settings = request.settings
        chosen = {"temperature": settings.temperature, "top_p": settings.top_p, "seed": request.seed, **_NEUTRAL}
        chosen["max_completion_tokens" if "max_tokens" in self.rejected else "max_tokens"] = settings.max_tokens
        accepted = {name: value for name, value in chosen.items() if name not in self.rejected}
        return {"model": self._spec.model, "messages": request.messages, **accepted, **self._spec.body}

    def scoring_body(self, request: Request, continuation: str) -> dict[str, Any]:
        reply = {"role": "assistant", "content": f"{request.settings.prefill.rstrip()} {continuation}".lstrip()}
        fields = {"max_tokens": 1, "prompt_logprobs": 0, "add_generation_prompt": False, "continue_final_message": True}
        return {"model": self._spec.model, "messages": [*request.messages, reply], **self._spec.body, **fields}

    def learn(self, sent: dict[str, Any], complaint: str) -> bool:
        """Stops sending what the server complains of. False if nothing is left to try."""
        ours = [name for name in (*_OPTIONAL, "max_tokens") if name in sent and name not in self._spec.body]
        # Some servers quote the whole request back; that names every field and blames none.
        complaint = re.sub(r"""["'](\w+)\\?["']: ?-?[\d.]+""", "", complaint)
        named = {name for name in ours if re.search(rf"\b{name}\b", complaint)}
        if not re.search(r"max_completion_tokens|unsupported|not supported|unknown|unrecogni", complaint, re.I):
            named.discard("max_tokens")
        blamed = named or set(ours) & {*_NEUTRAL, "seed"}
        self.rejected |= blamed
        return bool(blamed)

    def describe(self) -> dict[str, Any]:
        sent = {name: value for name, value in _NEUTRAL.items() if name not in self.rejected}
        return {"also sent": sent | self._spec.body, "rejected by the server": sorted(self.rejected)}
