"""A model's entry in the study file."""

from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from promptdial.core.schema import Strict, Texts

_LOCAL_ONLY = ("revision", "backend", "device", "dtype", "threads")
_SERVER_ONLY = ("model", "key_env", "headers", "body", "concurrency", "timeout", "retries", "batch")


class Price(Strict):
    """Money per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ModelSpec(Strict):
    local: str | None = None
    revision: str | None = None
    backend: Literal["auto", "engine", "transformers"] = "auto"
    device: str | None = None
    dtype: Literal["float32", "bfloat16", "float16"] = "float32"
    threads: int | None = Field(default=None, ge=1)

    url: Texts = Field(default_factory=list)
    model: str = ""
    key_env: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    body: dict[str, Any] = Field(default_factory=dict)
    concurrency: int = Field(default=8, ge=1, le=4096)
    timeout: float = Field(default=300, gt=0)
    retries: int = Field(default=5, ge=0, le=100)
    batch: bool = False

    system: str | None = None
    scoring: Literal["generate", "likelihood"] | None = None
    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, gt=0, le=1)
    max_tokens: int | None = Field(default=None, ge=1)
    price: Price | None = None

    @field_validator("url")
    @classmethod
    def _plain_addresses(cls, urls: list[str]) -> list[str]:
        for parts in map(urlsplit, urls):
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("write the whole address, such as http://127.0.0.1:8000/v1.")
            if parts.username:
                raise ValueError("keep passwords out of the address: use `key_env` or `headers`.")
        return urls

    @field_validator("key_env")
    @classmethod
    def _a_name_and_not_the_key(cls, name: str) -> str:
        if not name.isidentifier() or (len(name) > 30 and not name.isupper()):
            raise ValueError(
                "give the name of an environment variable, such as OPENAI_API_KEY, and not the key itself."
            )
        return name

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.local) == bool(self.url):
            raise ValueError("give either `local` (a hub name or a folder) or `url` (a server).")
        if self.url and not self.model:
            raise ValueError("add `model`: the name that the server knows the model by.")
        for key in _SERVER_ONLY if self.local else _LOCAL_ONLY:
            if key in self.model_fields_set:
                raise ValueError(
                    f"'{key}' does not apply to a `{'local' if self.local else 'url'}` model. Remove it.", key
                )
        if reserved := {"messages", "model", "stream", "n"} & set(self.body):
            raise ValueError(f"`body` cannot set '{reserved.pop()}'. Remove it.", "body")
        if self.batch and self.scoring == "likelihood":
            raise ValueError("the Batch API gives no likelihoods. Remove `batch` or `scoring`.", "batch")
        return self
