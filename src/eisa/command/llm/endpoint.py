"""A chat model behind an OpenAI-compatible endpoint. Nothing that it raises holds the key."""

import json
import os
import re
import time
from typing import Any

import httpx

from eisa.isa.errors import Code, Failure, InputError

KEY_VARIABLE = "EISA_MODEL_KEY"
TIMEOUT_S = 120.0
TRIES = 3
LONGEST_PAUSE_S = 20.0
MAX_BYTES = 2**20
MAX_TOKENS = 1500


class Endpoint:
    """A client of the chat completions API. `url` is its base, such as `http://127.0.0.1:11434/v1`."""

    def __init__(self, url: str, model: str) -> None:
        self._url = _address(url)
        self._model = model
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._local = self._url.host in ("localhost", "127.0.0.1", "::1")
        if not re.fullmatch(r"[!-~]*", self._key):
            raise InputError("a key is printable ASCII with no spaces", path=KEY_VARIABLE)
        if self._key and self._url.scheme == "http" and not self._local:
            raise InputError(f"would get {KEY_VARIABLE} unencrypted; use https", path="endpoint")

    def complete(self, messages: list[dict[str, Any]], schema: dict[str, Any]) -> str:
        """The text of the model's reply, which may be empty. Raises `Failure` on a timeout or after the last retry."""
        form = {"type": "json_schema", "json_schema": {"name": "goals", "strict": True, "schema": schema}}
        request = {
            "model": self._model,
            "messages": messages,
            "response_format": form,
            "temperature": 0,
            "max_tokens": MAX_TOKENS,
        }
        for attempt in range(TRIES):
            pause_s = 0.5 * 2**attempt
            try:
                response, body = self._post(request)
            except httpx.TimeoutException:
                raise Failure(Code.MODEL, f"the model gave no answer within {TIMEOUT_S:g} s") from None
            except httpx.RequestError as fault:
                trouble = f"cannot be reached at {self._url.host} ({type(fault).__name__})"
            else:
                if response.is_success:
                    return self._scrubbed(_text(body))
                status = response.status_code
                detail = self._scrubbed(body.decode(errors="replace"))[:200]
                hint = f"check {KEY_VARIABLE}" if status in (401, 403) else detail
                trouble = f"answered {status}: {hint}"
                if status != 429 and status < 500:
                    break
                pause_s = float(wait) if (wait := response.headers.get("retry-after", "")).isdigit() else pause_s
            if attempt + 1 < TRIES:
                time.sleep(min(pause_s, LONGEST_PAUSE_S))
        raise Failure(Code.MODEL, f"the model's endpoint {trouble}")

    def _post(self, request: dict[str, Any]) -> tuple[httpx.Response, bytes]:
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        body = b""
        url = self._url.join(self._url.path.rstrip("/") + "/chat/completions")
        end_s = time.monotonic() + TIMEOUT_S
        with httpx.stream(
            "POST", url, json=request, headers=headers, timeout=TIMEOUT_S, trust_env=not self._local
        ) as response:
            for chunk in response.iter_bytes():
                if len(body := body + chunk) > MAX_BYTES:
                    raise Failure(Code.MODEL, f"the model's reply is over {MAX_BYTES:,} bytes")
                if time.monotonic() > end_s:
                    raise httpx.ReadTimeout("it trickles")
        return response, body

    def _scrubbed(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or address.userinfo or address.query:
        raise InputError("looks like http://127.0.0.1:11434/v1, with no password and no query", path="endpoint")
    return address


def _text(body: bytes) -> str:
    try:
        content = json.loads(body)["choices"][0]["message"]["content"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    return content if isinstance(content, str) else ""
