"""Real model servers on loopback, each serving the small model from a GGUF file.

The fixtures `llama_server` and `ollama` start each of them once for all the tests.
Both serve tool calls (of `ROUTE_TOOL`), `top_logprobs`, an assistant prefill and
Anthropic's /v1/messages. Neither gives `prompt_logprobs`; Ollama ignores `tool_choice`.
"""

import contextlib
import os
import re
import subprocess
from string import Template
from typing import NamedTuple

from studies import QUEUES, wait_until

MODEL = "small"
CONTEXT_TOKENS = 512  # for each request
LLAMA_KEY = "made-up-key"

_LLAMA_OPTIONS = [
    "--host 127.0.0.1",
    "--port 0",
    "--offline",
    f"--api-key {LLAMA_KEY}",
    f"--ctx-size {2 * CONTEXT_TOKENS}",
    "--parallel 2",
    "--threads 1",
    # The engine's cache is fp32 too, so that both write the same text.
    "--cache-type-k f32",
    "--cache-type-v f32",
]

_OLLAMA_SETTINGS = {
    "OLLAMA_HOST": "127.0.0.1:0",
    "OLLAMA_NO_CLOUD": "1",
    "OLLAMA_CONTEXT_LENGTH": str(CONTEXT_TOKENS),
}

_OWN_ENVIRONMENT = (
    "Ollama could not load the model. It crashes on llama.cpp's libraries, so give it "
    "an environment of its own, first on PATH: micromamba create -p DIR 'ollama=*=cpu*'"
)

# The one tool that the templates below teach.
ROUTE_TOOL = {
    "type": "function",
    "function": {
        "name": "route",
        "description": "Sends a ticket to a queue.",
        "parameters": {
            "type": "object",
            "properties": {"queue": {"type": "string", "enum": QUEUES}},
            "required": ["queue"],
        },
    },
}

# The small model's own template knows no tools. Without tools, these two write the same
# text as it does. With them they give examples, as the model is too small to call a
# tool unless it is shown how.
_DEFAULT_SYSTEM = """<|im_start|>system
You are a helpful AI assistant named SmolLM, trained by Hugging Face<|im_end|>
"""
_EXAMPLES = """<|im_start|>user
Route this ticket: Ticket 90 is about returns.<|im_end|>
<|im_start|>assistant
{"name": "route", "arguments": {"queue": "returns"}}<|im_end|>
<|im_start|>user
Route this ticket: Ticket 91 is about billing.<|im_end|>
<|im_start|>assistant
{"name": "route", "arguments": {"queue": "billing"}}<|im_end|>
"""

_JINJA_TEMPLATE = Template("""\
{% if messages[0].role != 'system' %}$default_system{% endif -%}
{% if tools %}$examples{% endif -%}
{% for message in messages -%}
<|im_start|>{{ message.role }}
{{ message.content or '' }}
{%- for call in message.tool_calls or [] -%}
{"name": "{{ call.function.name }}", \
"arguments": {{ call.function.arguments | tojson }}}
{%- endfor -%}
<|im_end|>
{% endfor -%}
{% if add_generation_prompt -%}
<|im_start|>assistant
{% endif -%}
""")

# Ollama applies a repeat penalty unless its model's file says otherwise.
_MODELFILE = Template('''\
FROM $gguf
PARAMETER num_thread 1
PARAMETER repeat_penalty 1
TEMPLATE """{{ if not .System }}$default_system{{ end }}
{{- if .Tools }}$examples{{ end }}
{{- range $index, $message := .Messages }}
{{- $last := eq (len (slice $.Messages $index)) 1 }}<|im_start|>{{ .Role }}
{{ .Content }}
{{- if .ToolCalls }}{{ range .ToolCalls }}\
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}\
{{ end }}{{ end }}
{{- if not $last }}<|im_end|>
{{ else if ne .Role "assistant" }}<|im_end|>
<|im_start|>assistant
{{ end }}
{{- end }}"""
''')
_PARTS = {"default_system": _DEFAULT_SYSTEM, "examples": _EXAMPLES}


class RealServer(NamedTuple):
    """A running server. It has chat completions and Anthropic's messages at `url`."""

    url: str
    key_env: str | None = None

    def entry(self, **keys):
        """The model's entry in a study, with these further keys."""
        entry = {"url": self.url, "model": MODEL}
        if self.key_env:
            entry["key_env"] = self.key_env
        return entry | keys


@contextlib.contextmanager
def running_llama_server(program, gguf, folder, options=()):
    """Gives the address of a llama-server, which wants `LLAMA_KEY` as its key.

    Any `options` come last, and so override the usual ones.
    """
    template = folder / "template.jinja"
    template.write_text(_JINJA_TEMPLATE.substitute(_PARTS))
    command = [program, "--model", gguf, "--chat-template-file", template]
    for option in [*_LLAMA_OPTIONS, *options]:
        command += option.split()

    with _listening(command, folder) as address:
        yield f"http://{address}/v1"


@contextlib.contextmanager
def running_ollama(program, gguf, folder):
    """Gives the address of an Ollama, which keeps all of its files in `folder`."""
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "OLLAMA_MODELS": str(folder / "models"),
        **_OLLAMA_SETTINGS,
    }
    modelfile = folder / "Modelfile"
    modelfile.write_text(_MODELFILE.safe_substitute(_PARTS, gguf=gguf))

    with _listening([program, "serve"], folder, environment) as address:

        def ollama(*arguments):
            return subprocess.run(
                [program, *arguments],
                env=environment | {"OLLAMA_HOST": address},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )

        created = ollama("create", MODEL, "--file", modelfile)
        assert created.returncode == 0, created.stderr
        loaded = ollama("run", MODEL, "")
        assert loaded.returncode == 0, f"{_OWN_ENVIRONMENT}\n{loaded.stderr}"
        yield f"http://{address}/v1"


@contextlib.contextmanager
def _listening(command, folder, environment=None):
    """Runs a server, and gives the host and port that it logs."""
    log = folder / "log"

    def address():
        logged = log.read_text(errors="replace")
        return re.search(r"(?i)listening on (?:http://)?(127\.0\.0\.1:\d+)\s", logged)

    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file, env=environment) as process,
    ):
        try:
            wait_until(lambda: process.poll() is not None or address())
            assert address(), log.read_text(errors="replace")
            yield address()[1]
        finally:
            # Ollama ends the process that runs its model only if it is asked to stop.
            process.terminate()
