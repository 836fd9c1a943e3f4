"""The `transformers` extra: any causal chat model, on CUDA, MPS or the CPU."""

import inspect
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import jinja2
import numpy as np
import torch
import transformers

from promptdial.core.calls import Answer, Keep, Request
from promptdial.core.errors import PromptDialError, RunStopped, shorten
from promptdial.core.machine import usable_cores
from promptdial.models.local import likelihood
from promptdial.models.local.base import LocalModel
from promptdial.models.local.chat import configured_stops, template_error
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.likelihood import Branch
from promptdial.models.local.replies import Reply
from promptdial.models.local.spec import LocalSpec
from promptdial.models.local.trie import Trie

_WINDOWED = ("sliding_window", "attention_chunk_size", "window_size")


class _TokenizerChat:
    def __init__(self, files: ModelFiles) -> None:
        self._name = files.name
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder)
        self.stop_tokens = frozenset(configured_stops(files) | {self._tokenizer.eos_token_id} - {None})

    def render(self, request: Request) -> str:
        try:
            return str(
                self._tokenizer.apply_chat_template(request.messages, add_generation_prompt=True, tokenize=False)
            )
        except (jinja2.TemplateError, ValueError) as error:
            raise template_error(self._name, error) from error

    def encode(self, texts: list[str]) -> list[list[int]]:
        return list(self._tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"])

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False))


def _best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


class TorchModel(LocalModel):
    def __init__(self, files: ModelFiles, spec: LocalSpec) -> None:
        super().__init__(files, spec.dtype)
        self._device = spec.device or _best_device()
        self.backend = f"transformers on {self._device}"
        self._threads = spec.threads or usable_cores()
        self._chunk, self._batch = (192, 16) if self._device == "cpu" else (1024, 32)

    @cached_property
    def _loaded(self) -> tuple[_TokenizerChat, Any]:
        transformers.utils.logging.disable_progress_bar()
        torch.set_num_threads(self._threads)
        try:
            network = transformers.AutoModelForCausalLM.from_pretrained(self.files.folder, dtype=self.precision)
            network.generation_config = transformers.GenerationConfig()  # the study's settings alone apply
            return _TokenizerChat(self.files), network.to(self._device).eval()
        except Exception as error:  # transformers and torch raise many types here
            raise PromptDialError(
                f"transformers cannot load '{self.files.name}' ({self.files.config.get('model_type')} architecture) "
                f"on {self._device}: {shorten(str(error), 200)} Check `device`, or serve the model and give its `url`."
            ) from error

    @property
    def _chat(self) -> _TokenizerChat:
        return self._loaded[0]

    def close(self) -> None:
        vars(self).pop("_loaded", None)
        if torch.cuda.is_available():
            torch.cuda.empty_cache()

    def answer(self, requests: Iterator[Request], keep: Keep) -> None:
        try:
            with torch.inference_mode():
                super().answer(requests, keep)
        except torch.OutOfMemoryError as error:
            raise RunStopped(f"{self._device} ran out of memory. Set `dtype: bfloat16`, or serve the model.") from error

    def _tensor(self, values: object) -> Any:
        return torch.as_tensor(np.asarray(values), device=self._device)

    def _masked_logits(self, trie: Trie, wanted: np.ndarray, size: int | None = None) -> Iterator[np.ndarray]:
        network, cache = self._loaded[1], transformers.DynamicCache()
        # transformers renamed this argument during version 5.
        keyword = "cache" if "cache" in inspect.signature(network.forward).parameters else "past_key_values"
        for chunk in trie.chunks(size or self._chunk):
            kept = self._tensor(chunk.kept)
            for layer in cache.layers:
                layer.keys, layer.values = layer.keys[:, :, kept], layer.values[:, :, kept]
            hidden = (~self._tensor(chunk.visible)).to(network.dtype) * torch.finfo(network.dtype).min
            rows = wanted[(wanted >= chunk.start) & (wanted < chunk.start + len(chunk.tokens))] - chunk.start
            logits = network(
                input_ids=self._tensor(chunk.tokens[None]),
                position_ids=self._tensor(chunk.positions[None]),
                attention_mask=hidden[None, None],
                use_cache=True,
                logits_to_keep=self._tensor(rows),
                **{keyword: cache},
            ).logits[0]
            yield (logits if len(logits) == len(rows) else logits[self._tensor(rows)]).float().cpu().numpy()

    def _plain_logits(self, trie: Trie, wanted: np.ndarray) -> Iterator[np.ndarray]:
        """Each leaf's whole path as one row of a batch. Padding on the right cannot reach a causal model's outputs."""
        nodes = np.arange(len(trie.tokens))
        leaves = nodes[trie.ends == nodes + 1]
        done = -1
        for start in range(0, len(leaves), self._batch // 2):
            paths = [nodes[(nodes <= leaf) & (leaf < trie.ends)] for leaf in leaves[start : start + self._batch // 2]]
            longest = max(map(len, paths))
            tokens = [np.pad(trie.tokens[path], (0, longest - len(path))) for path in paths]
            logits = self._loaded[1](input_ids=self._tensor(tokens), use_cache=False).logits
            for row, path in zip(logits, paths):
                own = wanted[(wanted > done) & (wanted <= path[-1])]
                done = path[-1]
                yield row[self._tensor(trie.depths[own])].float().cpu().numpy()

    @cached_property
    def _takes_a_tree_mask(self) -> bool:
        """Tried, not assumed: recurrent layers and ALiBi ignore the mask or the positions."""
        trie = Trie.pack([[5, 6, 7, 8, 9], [5, 6, 10, 11], [5, 12, 13]], [1, 1, 1], ["", "", ""])
        wanted = np.arange(len(trie.tokens))
        plain = np.concatenate(list(self._plain_logits(trie, wanted)))
        try:
            masked = np.concatenate(list(self._masked_logits(trie, wanted, 4)))
        except Exception:  # each architecture that cannot take it fails in its own way
            return False
        return bool(
            np.abs(masked - plain).max() <= (1e-4 if self.precision == "float32" else 2e-2) * np.abs(plain).max()
        )

    def shares_trie(self, longest: int) -> bool:
        config = self.files.config.get("text_config", self.files.config)
        windows = [config[key] for key in _WINDOWED if isinstance(config.get(key), int)]
        return longest + self._chunk <= min(windows, default=2**30) and self._takes_a_tree_mask

    def _score(self, requests: list[Request], found: list[Branch]) -> Iterator[tuple[Request, Answer]]:
        shared = self.shares_trie(max(len(branch.inputs) for branch in found))
        return likelihood.score(requests, found, self._masked_logits if shared else self._plain_logits)

    def _generate(self, replies: list[Reply], keep: Keep) -> None:
        # Without a mask that works, only prompts of one length can share a batch.
        padded = self._takes_a_tree_mask
        replies = sorted(replies, key=lambda reply: len(reply.prompt))
        for _, group in groupby(replies, lambda reply: (reply.room, padded or len(reply.prompt))):
            alike = list(group)
            for start in range(0, len(alike), self._batch):
                self._generate_batch(alike[start : start + self._batch], keep)

    def _generate_batch(self, replies: list[Reply], keep: Keep) -> None:
        chat, network = self._loaded
        going = [True] * len(replies)

        def choose(_: Any, scores: Any) -> Any:
            """Tokens are chosen by the same code as in the engine, and forced on `generate`."""
            forced = torch.full_like(scores, -torch.inf)
            for place, (reply, logits) in enumerate(zip(replies, scores.float().cpu().numpy())):
                going[place] = going[place] and reply.advance(logits, chat, keep)
                forced[place, reply.tokens[-1] if going[place] else 0] = 0
            return forced

        longest = len(replies[-1].prompt)
        network.generate(
            input_ids=self._tensor([[0] * (longest - len(one.prompt)) + one.prompt for one in replies]),
            attention_mask=self._tensor([[0] * (longest - len(one.prompt)) + [1] * len(one.prompt) for one in replies]),
            max_new_tokens=replies[0].room,
            do_sample=False,
            pad_token_id=0,
            logits_processor=[choose],
            stopping_criteria=[lambda *_, **__: ~self._tensor(going)],
        )
