"""How servers word their errors. What none of these matches is sorted by behaviour."""

import re


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


NO_CREDIT = _any_of(
    r"insufficient_quota|billing_hard_limit_reached",  # OpenAI
    r"credit balance is too low|billing_error",  # Anthropic
    r"insufficient[_ ](credit|balance|funds)",
    r"(credit|balance|funds) (is |are )?insufficient|can only afford",
    r"(out of|no|not enough) credits?\b",
    r"(reached|exceeded) (\w+ ){0,4}(spending|usage) limit",
    r"budget has been exceeded",  # LiteLLM's proxy
)
RATE_LIMIT = _any_of(
    r"rate[_ -]?limit|too many requests",
    r"(tokens|requests) per (second|min|hour|day)",
    r"throttl|please wait before trying again",  # Bedrock
    r"resource_exhausted",  # Gemini
    r"quota",
)
# One request needs more than the account may use in a minute, so no wait will help.
OVER_RATE_LIMIT = _any_of(r"request too large for")  # OpenAI and Groq
# A limit on length that a dearer plan would lift.
OF_THE_PLAN = _any_of(r"(free|your|current) (tier|plan|subscription)|upgrade your")
OUTAGE = _any_of(
    r"\b50[0234]\b|internal[_ ](server[_ ])?error|unavailable|overloaded",
    r"timed? ?out|connection ?(error|refused|reset)",
)

BAD_KEY = _any_of(
    r"(invalid|incorrect|missing|expired) (x-)?api[_ -]?key",
    r"api[_ -]?key (is )?(not valid|invalid|expired)",
)
EXPIRED_KEY = _any_of(r"(token|credential|jwt).{0,40}expired", r"expired[_ ]?token")
NO_SUCH_MODEL = _any_of(
    r"model_not_found",
    r"(unknown|invalid|no such) model",
    r"model\b.{0,80}not (found|exist)",
)
FILTERED = _any_of(
    r"content[_ ](filter|policy|management)|invalid_prompt",
    r"requires moderation",  # OpenRouter
)
CAP_REACHED = _any_of(r"model output limit was reached")  # OpenAI's reasoning models

TOO_LONG = _any_of(
    r"context[_ ](length|size|window|limit)",
    r"maximum (model|prompt|input|allowed|allowed input) length",  # also SGLang, xAI
    r"(prompt|input) (is )?too long",  # Anthropic and Bedrock
    r"input token count.{0,30}exceeds",  # Gemini
    r"max_model_len|too many tokens",
    r"`inputs` tokens \+ `max_new_tokens`",  # Text Generation Inference
)
# The server added the reply's cap to the prompt, and found the sum too long.
CAP_IS_COUNTED = _any_of(
    r"max_(completion_|new_)?tokens",
    r"(in|for) the (completion|output)|output tokens",
)
CONTEXT_SIZE = _any_of(
    r"context length (?:is|of) (\d+)",
    r"\d+ \+ \d+ > (\d+)",
)
PROMPT_SIZE = _any_of(
    r"(\d+) (?:tokens )?(?:in|from) (?:the|your) (?:input )?(?:messages|prompt)",
    r"(\d+) of text input",
    r"request has (\d+) input tokens",
    r"(\d+) \+ \d+ > \d+",
)

# Google asks for its wait in the body.
RETRY_DELAY = re.compile(r'retryDelay\\?": ?\\?"(\d+(?:\.\d+)?)s')

PAGE_TITLE = _any_of(r"<title>([^<]+)</title>")
