"""The entry of a model behind an OpenAI-compatible server."""

from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from promptdial.core.schema import Texts
from promptdial.models.base import Likelihoods, Model, ModelSpec, Surroundings

# PromptDial fills these fields of a request itself.
_RESERVED_IN_BODY = ("messages", "model", "stream", "n")
# A longer name in small letters is more likely the key itself.
_LONGEST_LOWER_CASE_NAME = 30


class ServerSpec(ModelSpec):
    """A chat-completions server, or a fleet of them that serve one model."""

    key = "url"
    key_holds = "a server"
    billed = True
    can_drift = True
    gives_likelihoods = Likelihoods.IF_PROBED
    repeats_prompt_for_each_label = True

    url: Texts
    model: str = ""
    key_env: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    body: dict[str, Any] = Field(default_factory=dict)
    concurrency: int = Field(default=8, ge=1, le=4096)
    timeout: float = Field(default=300, gt=0)
    retries: int = Field(default=5, ge=0, le=100)
    batch: bool = False

    def open(self, surroundings: Surroundings) -> Model:
        from promptdial.models.endpoint.model import Endpoint

        return Endpoint(self, surroundings.progress)

    @property
    def batched(self) -> bool:
        return self.batch

    @field_validator("url")
    @classmethod
    def _check_addresses(cls, urls: list[str]) -> list[str]:
        for url in urls:
            _check_address(url)
        return urls

    @field_validator("key_env")
    @classmethod
    def _check_name_is_not_the_key(cls, name: str) -> str:
        looks_like_a_key = len(name) > _LONGEST_LOWER_CASE_NAME and not name.isupper()
        if looks_like_a_key or not name.isidentifier():
            raise ValueError(
                "give the name of an environment variable, such as OPENAI_API_KEY, "
                "and not the key itself."
            )
        return name

    @model_validator(mode="after")
    def _check_keys_agree(self) -> Self:
        if not self.model:
            raise ValueError(
                "add `model`: the name that the server knows the model by."
            )
        for field in _RESERVED_IN_BODY:
            if field in self.body:
                raise ValueError(f"`body` cannot set '{field}'. Remove it.", "body")
        if self.batch and self.scoring == "likelihood":
            raise ValueError(
                "the Batch API gives no likelihoods. Remove `batch` or `scoring`.",
                "batch",
            )
        return self


def _check_address(url: str) -> None:
    address = urlsplit(url)
    is_http = address.scheme in ("http", "https")
    # Reading `port` also raises a ValueError if that is not a number.
    if not is_http or not address.hostname or address.port == 0:
        raise ValueError("write the whole address, such as http://127.0.0.1:8000/v1.")
    if address.username:
        raise ValueError(
            "keep passwords out of the address: use `key_env` or `headers`."
        )
