"""What a provider's error means: whether to try again and when, and what its user can do about it."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

# Not on first use: the OpenAI client looks at it from other threads, and fails if it is half imported.
import httpx
from langchain_core.exceptions import ContextOverflowError

from quoth.answers import Usage
from quoth.errors import cause_of

# In seconds: how long a refused key is not sent again, and the longest Retry-After that is waited for.
KEY_PAUSE, LONGEST_WAIT = 60, 120
_TOO_LONG = re.compile(
    r"context[ _](?:length|window|size)|too (?:long|many tokens)|maximum (?:model length|number of tokens)",
    re.IGNORECASE,
)
_TOO_LARGE = re.compile(r"request too large", re.IGNORECASE)
_LIMIT = re.compile(r"Limit:? (\d+), Requested:? (\d+)")
_ABOUT_THE_KEY = re.compile(r"\bkey\b|api_key|credential|unauthori[sz]ed|authenticat", re.IGNORECASE)


class CallFailedError(Exception):
    """The provider gave no reply that can be used. With `may_pass`, the same call may succeed later."""

    def __init__(self, message: str, *, may_pass: bool = False) -> None:
        super().__init__(message)
        self.may_pass, self.usage = may_pass, Usage()


class TooLongError(CallFailedError):
    """The provider refused or cut the prompt for its length. `share` is how much of it would fit, if that is known."""

    def __init__(self, message: str, share: float = 1, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.share, self.usage = share, usage or Usage()


def raise_if_busy(response: httpx.Response) -> None:
    """A hook for Ollama's client, whose own error leaves out the headers."""
    if response.is_error and "Retry-After" in response.headers:
        message = f"{response.read().decode(errors='replace')} (status code: {response.status_code})"
        raise httpx.HTTPStatusError(message, request=response.request, response=response)


class Fault:
    def __init__(self, error: Exception) -> None:
        self._error, response = error, getattr(error, "response", None)
        self._status: int = getattr(error, "status_code", None) or getattr(response, "status_code", None) or 0
        self._words = f"{getattr(error, 'code', '')} {error}"
        # In seconds; 0 if the provider does not say.
        self.wait = _seconds(getattr(response, "headers", {}).get("retry-after", ""))

    @property
    def is_too_long(self) -> bool:
        """LangChain's own error goes by wording too, and misses some. A 5xx says nothing of size, in any words."""
        if self._status == 429:
            # Any other speaks of tokens a minute, and is cured by waiting.
            return bool(_TOO_LARGE.search(self._words))
        if self._status == 408 or self._status >= 500 or self._is_lost:
            return False
        is_worded = isinstance(self._error, ContextOverflowError) or bool(_TOO_LONG.search(self._words))
        return self._status == 413 or is_worded

    @property
    def allowed_share(self) -> float:
        """How much of a request that was too large the provider would take; 1 if it does not say."""
        found = _LIMIT.search(self._words)
        return int(found[1]) / max(int(found[2]), 1) if found else 1

    @property
    def is_of_the_temperature(self) -> bool:
        return self._status in (400, 422) and "temperature" in self._words

    @property
    def is_of_the_key(self) -> bool:
        """So every other call would fail too. A 403 may also be a filter's, for this one prompt."""
        is_refused = self._status == 403 and bool(_ABOUT_THE_KEY.search(self._words))
        return self._status == 401 or is_refused or (self._status == 429 and "insufficient_quota" in self._words)

    @property
    def may_pass(self) -> bool:
        is_busy = self._status in (408, 409, 429) or self._status >= 500
        is_passing = self._is_lost or is_busy or getattr(self._error, "is_retryable", False)
        return bool(is_passing) and self.wait <= LONGEST_WAIT and not (self.is_too_long or self.is_of_the_key)

    @property
    def _is_lost(self) -> bool:
        return any(
            isinstance(one, ConnectionError | TimeoutError | httpx.TransportError)
            for one in (self._error, self._error.__cause__)
        )

    def __str__(self) -> str:
        remedy = ""
        if self.is_too_long:
            remedy = " Set context_window to the model's real window."
        elif self.is_of_the_key:
            remedy = (
                " Check the key and its account; a base_url takes its key from QUOTH_API_KEY."
                f" No call is made for the next {KEY_PAUSE} seconds."
            )
        elif self.is_of_the_temperature:
            remedy = " Leave the temperature unset for this model."
        elif self._status == 404:
            remedy = " Check the model's name and base_url, which for OpenAI's protocol ends in /v1."
        elif self._status == 429:
            asked = f" It asks for a wait of {self.wait:,.0f} seconds." * (self.wait >= 1)
            remedy = f" The provider limits the rate; lower concurrency or set requests_per_second.{asked}"
        elif isinstance(self._error, LookupError | TypeError | AttributeError):
            remedy = " The server's response may not be a chat completion."
        return f"{type(self._error).__name__}: {cause_of(self._error).removesuffix('.')}.{remedy}"


def _seconds(header: str) -> float:
    """Retry-After is a number of seconds or a date."""
    with suppress(ValueError):
        return max(0, float(header))
    with suppress(ValueError, TypeError):
        return max(0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    return 0
