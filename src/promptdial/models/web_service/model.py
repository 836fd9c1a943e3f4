"""A JSON service as a model."""

import json
import uuid
from collections.abc import Iterator
from contextlib import aclosing
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from promptdial.core.calls import Answer, Keep, Request
from promptdial.core.errors import PromptDialError, joined
from promptdial.core.records import digest
from promptdial.models.base import Model, Surroundings, Workload
from promptdial.models.endpoint.sending import phrases
from promptdial.models.endpoint.sending.client import Call, Client
from promptdial.models.endpoint.sending.error_bodies import (
    error_in,
    says_it_failed,
    stated_error,
)
from promptdial.models.endpoint.sending.event_loop import run_to_end
from promptdial.models.endpoint.sending.faults import names_a_limit
from promptdial.models.endpoint.sending.servers import Fleet, Server
from promptdial.models.endpoint.sending.service import CallFailed, Service
from promptdial.models.endpoint.sending.workers import Workers
from promptdial.models.web_service.reply_path import ReplyPath
from promptdial.models.web_service.secrets import Secrets
from promptdial.models.web_service.spec import ServiceSpec
from promptdial.models.web_service.template import (
    CONVERSATION_ID,
    MESSAGES,
    blanks_in,
    body_for,
)

# Besides its address, any of these may choose which assistant answers. On some
# platforms the key does. They count as written, so a variable's value may change.
_CHOOSING_KEYS = {"request", "reply", "headers", "key_env", "key_command"}


class _NothingMatched(Exception):
    """The `reply` path found nothing in this JSON."""

    def __init__(self, document: Any) -> None:
        self.document = document


def _is_an_error(document: dict[str, Any], answer: Answer | None) -> bool:
    """Whether a reply reports an error, though it may hold an apology as its answer."""
    if says_it_failed(document):
        return True
    stated = stated_error(document)
    if answer is None or not answer.text.strip():
        loose = error_in(json.dumps(document))
        return bool(document.get("error") or stated) or names_a_limit(str(loose))
    # Beside an answer, any other error may be a mere remark, such as "no sources".
    words = " ".join(map(str, stated.values()))
    return names_a_limit(words) or bool(phrases.OUTAGE.search(words))


class WebService(Model):
    """Posts the entry's `request`, and reads the answer at its `reply`."""

    def __init__(self, spec: ServiceSpec, surroundings: Surroundings) -> None:
        self._spec = spec
        self._progress = surroundings.progress
        self._key_command = spec.key_command_in(surroundings.base)
        self._path = ReplyPath(spec.reply)
        self._blanks = blanks_in(spec.request)
        self._addresses = [urlsplit(url) for url in spec.http]
        self._bases = [Server.at(address).base for address in self._addresses]

    @property
    def fingerprint(self) -> str:
        # A fleet goes by its first address, so that others can come and go.
        return f"http {self._bases[0]} {self._settings_digest()}"

    def describe(self) -> dict[str, Any]:
        # The body may hold a key under any name, so none of it is shown.
        return {
            "http": self._bases,
            "reply": self._spec.reply,
            "request": self._settings_digest(),
        }

    def why_only_text(self) -> str | None:
        if MESSAGES in self._blanks:
            return None
        return (
            f"its `request` has no {MESSAGES}. "
            "If the service takes a list of messages, put that where the list goes"
        )

    def why_no_history(self) -> str | None:
        if self._blanks & {MESSAGES, CONVERSATION_ID}:
            return None
        return (
            f"its `request` has neither {MESSAGES} nor {CONVERSATION_ID}. "
            "Add the one that the service takes"
        )

    def rough_seconds(self, work: Workload) -> float:
        return super().rough_seconds(work) / self._spec.concurrency

    def answer(self, requests: Iterator[Request], keep: Keep) -> None:
        run_to_end(self._answer_all(requests, keep))

    def _settings_digest(self) -> str:
        chosen = self._spec.model_dump(
            mode="json",
            include=_CHOOSING_KEYS,
            exclude_defaults=True,
        )
        return digest(self._addresses[0].query, json.dumps(chosen, sort_keys=True))

    def _service(self, secrets: Secrets) -> Service:
        servers = []
        for address in self._addresses:
            query = secrets.filled_query(address.query)
            servers.append(Server.at(address._replace(query=query)))
        return Service(
            settings=self._spec,
            fleet=Fleet(servers),
            route="",
            expected_reply="the JSON of an answer",
            unknown_model_advice="Check the whole address under `http`.",
            rejection_advice="Check `http` and `request`, which is sent by POST.",
            secrets=secrets.hidden_in_errors,
            key_command=self._key_command,
        )

    async def _answer_all(self, requests: Iterator[Request], keep: Keep) -> None:
        secrets = Secrets(self._spec)
        async with aclosing(Client(self._service(secrets), self._progress)) as client:
            answer = partial(self._answer, client, secrets)
            await Workers(requests, answer, keep, client.throttle).run()

    async def _answer(
        self,
        client: Client,
        secrets: Secrets,
        request: Request,
    ) -> Answer:
        conversation = ""

        def make_body() -> Any:
            nonlocal conversation
            if CONVERSATION_ID in self._blanks:
                # Each try starts anew, as the service may remember one that failed.
                conversation = request.conversation or str(uuid.uuid4())
            template = self._spec.request
            return body_for(template, request, conversation, secrets.variables)

        call = Call(
            make_body=make_body,
            read=self._read,
            stem=request.stem,
            is_hurried=request.is_hurried,
        )
        try:
            answer = await client.send(call)
        except _NothingMatched as miss:
            raise self._failure(miss.document, client) from None
        keys = self._key_command.keys if self._key_command else []
        return secrets.removed_from(answer, keys)._replace(conversation=conversation)

    def _read(self, document: Any) -> Answer | None:
        """None asks for a retry: that suits a gateway's page, or a reported error."""
        if document is None:
            return None
        answer = self._path.answer_in(document)
        if isinstance(document, dict) and _is_an_error(document, answer):
            return None
        if answer is None:
            raise _NothingMatched(document)
        return answer

    def _failure(self, document: Any, client: Client) -> CallFailed:
        came_back = client.redact(json.dumps(document, ensure_ascii=False))
        problem = (
            f"`reply: {self._path.text}` matches nothing in what {self._bases[0]} "
            f"answered: {came_back}"
        )
        advice = "Check `request`: the reply holds no value."
        paths = [f"`{path}`" for path in self._path.suggestions(document)]
        if paths:
            choices = client.redact(joined(paths, "or"))
            advice = f"Set `reply` to the answer's path, such as {choices}."
        return CallFailed(problem, PromptDialError(f"{problem}\n{advice}"))
