"""Settings: arguments and flags, then QUOTH_* variables, then the settings file, then defaults."""

import os
import tomllib
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin
from urllib.parse import urlsplit

from platformdirs import user_cache_path, user_data_path
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from quoth.answers import TYPES, AnswerType
from quoth.errors import ConfigError, InputError, nearest, unknown, without_passwords
from quoth.rows import MAX_WRITTEN_BYTES, from_home, read_text

Voter = Literal["reader", "zero_shot", "few_shot", "feedback", "label_induced", "cot", "analogical", "implicit_rag"]
Strategy = Literal["auto", Voter, "all_questions", "vote"]
STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)
# "time" is a verdict or a choice about time, order or duration.
QuestionKind = Literal[AnswerType, "time"]
Weights = Annotated[dict[Voter, Annotated[float, Field(gt=0)]], Field(min_length=1)]

Member = Literal["bm25", "dense"]
Retriever = Literal["ensemble", Member, "colbert"]
Reranker = Literal["cross_encoder", "colbert", "none"]
Order = Literal["similar_last", "similar_first", "shuffled"]
Selector = Literal["bm25", "tfidf", "syntactic", "opening_words", "semantic", "hybrid", "fixed", "random"]

MAX_RESULTS = 1000
DEFAULT_CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
DEFAULT_READER, DEFAULT_JUDGE = "google/flan-t5-base", "google/flan-t5-large"
DEFAULT_VERIFIER = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"

_PREFIX = "QUOTH_"
_PATHS = ("examples", "index", "learned", "prompt_dir", "cache_dir", "corrections")
# These say where text or a key is sent or stored, or who may fetch it.
_DESTINATIONS = (
    *("llm", "base_url", "api_key", "embeddings", "embeddings_url", "embeddings_api_key", "chroma_url"),
    *("chroma_collection", "trace_content", "cache_dir", "corrections", "corrections_as_examples"),
    *("server_hosts", "server_origins", "index", "examples"),
)


class Settings(BaseModel):
    """Every setting, with its default. docs/settings.md explains them."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    llm: str | None = None
    base_url: str | None = None
    api_key: SecretStr | None = None
    temperature: float = Field(default=0, ge=0)
    max_tokens: int = Field(default=1024, ge=1)
    context_window: int | None = Field(default=None, ge=256)
    timeout: float = Field(default=60, gt=0)
    retries: int = Field(default=2, ge=0)
    concurrency: int = Field(default=4, ge=1)
    requests_per_second: float | None = Field(default=None, gt=0)

    strategy: Strategy = "auto"
    routes: dict[AnswerType, Strategy] = Field(default_factory=dict)
    examples: Path | None = None
    example_count: int = Field(default=3, ge=1)
    example_selector: Selector = "bm25"
    example_encoder: str | None = Field(default=None, min_length=1)
    example_order: Order = "similar_last"
    example_format: Literal["fields", "conversation"] = "fields"
    task_description: Literal["default", "none", "brief", "detailed", "expert"] = "default"
    feedback_set: Literal["all", "correct", "incorrect", "missed"] = "all"
    feedback_source: Literal["reader", "random"] = "reader"
    seed: int = 0
    prompt_dir: Path | None = None
    prompt_versions: dict[str, str] = Field(default_factory=dict)
    definitions: bool = True
    extract_count: int = Field(default=3, ge=1)
    extract_min_words: int = Field(default=50, ge=1)
    extract_max_words: int = Field(default=200, ge=1)
    vote_weights: dict[QuestionKind, Weights] = Field(default_factory=dict)

    thorough: bool = False
    passage_tokens: int = Field(default=6000, ge=100)
    encoder: str = Field(default="sentence-transformers/all-MiniLM-L6-v2", min_length=1)
    encoder_candidates: int = Field(default=60_000, ge=0)
    as_of: date | None = None
    date_order: Literal["auto", "day_first", "month_first"] = "auto"
    min_confidence: float = Field(default=0.6, ge=0, le=1)

    index: Path | None = None
    retriever: Retriever = "ensemble"
    retriever_weights: dict[Member, Annotated[float, Field(gt=0)]] = Field(default_factory=dict)
    reranker: Literal["auto", Reranker] = "auto"
    rerank_candidates: int = Field(default=16, ge=1, le=MAX_RESULTS)
    index_passages: int = Field(default=3, ge=1, le=MAX_RESULTS)
    embeddings: str | None = None
    embeddings_url: str | None = None
    embeddings_api_key: SecretStr | None = None
    cross_encoder: str = Field(default=DEFAULT_CROSS_ENCODER, min_length=1)
    colbert: str = Field(default="colbert-ir/colbertv2.0", min_length=1)
    chroma_url: str | None = None
    chroma_collection: str = Field(default="quoth", pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,99}$")

    reader: str = Field(default=DEFAULT_READER, min_length=1)
    learned: Path | None = None
    precision: float | None = Field(default=None, ge=0, lt=1)
    check_answers: bool = True
    cascade: bool = False
    cascade_confidence: float = Field(default=0.9, ge=0, le=1)
    judge: str | None = Field(default=None, min_length=1)
    verifier: str | None = Field(default=None, min_length=1)
    reader_backend: Literal["ctranslate2", "torch"] = "ctranslate2"
    reader_device: str = "auto"
    reader_max_windows: int = Field(default=64, ge=1)
    threads: int | None = Field(default=None, ge=1)

    cache_dir: Path = Field(default_factory=lambda: user_cache_path("quoth"))
    cache_replies: bool = False
    trace_content: bool = False

    server_hosts: list[str] = Field(default_factory=list)
    server_origins: list[str] = Field(default_factory=list)
    server_queue: int = Field(default=64, ge=1)
    server_megabytes: float = Field(default=50, gt=0)
    corrections: Path = Field(default_factory=lambda: user_data_path("quoth") / "corrections.db")
    corrections_as_examples: bool = False

    @property
    def pinned_prompts(self) -> dict[str, str]:
        """`prompt_versions`, with the versions that other settings stand for."""
        implied = {"few_shot": "conversation", "feedback": "conversation2"} if self.example_format != "fields" else {}
        one_set = {"feedback": f"{self.feedback_set}2"} if self.feedback_set != "all" else {}
        return implied | self.prompt_versions | one_set

    @property
    def min_judged_confidence(self) -> float:
        """A checklist's decision may rest on one verdict, so the default asks more of the unlearned judge."""
        return self.min_confidence if "min_confidence" in self.model_fields_set else 0.9

    @property
    def local_passage_tokens(self) -> int:
        """A local model reads a hundred times as slowly as a hosted one, so the default gives it less."""
        return self.passage_tokens if "passage_tokens" in self.model_fields_set else 1500

    @property
    def reranking(self) -> Reranker:
        """The reranker in use. Left to itself, a retriever that is named alone runs alone."""
        if self.reranker != "auto":
            return self.reranker
        return "cross_encoder" if self.retriever == "ensemble" else "none"

    @field_validator("index", "learned", "chroma_url", "embeddings", "embeddings_url", mode="before")
    @classmethod
    def _empty_is_none(cls, value: object) -> object:
        """So that an argument can set aside what a file or a variable says."""
        return None if value == "" else value

    @field_validator(*_PATHS)
    @classmethod
    def _expand_home(cls, path: Path | None) -> Path | None:
        return path and from_home(path)

    @field_validator("as_of", mode="before")
    @classmethod
    def _is_plain_date(cls, day: object) -> object:
        """pydantic would take a number for seconds since 1970, and 03/04/2025 is two different days."""
        try:
            return day if isinstance(day, date | None) else date.fromisoformat(str(day).strip())
        except ValueError:
            raise ValueError("expected year, month and day, such as 2025-03-31") from None

    @field_validator("base_url", "embeddings_url", "chroma_url")
    @classmethod
    def _is_web_address(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("expected an address such as http://localhost:8000/v1")
        return url


class _Variables(Settings, BaseSettings):
    """Tells pydantic-settings which variables to read, and which of them hold JSON."""

    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True)


def load_settings(config: str | Path | None = None, /, **given: Any) -> Settings:
    """Merge the sources. Each is checked alone, so that a message can name the one at fault."""
    config = config or os.environ.get(f"{_PREFIX}CONFIG")
    file = from_home(config or "quoth.toml")
    written = _checked(_from_file(file), f"{file}: ") if config or file.exists() else {}
    merged = dict(written)
    for place, values in ((_PREFIX, _from_variables()), ("", {k: v for k, v in given.items() if v is not None})):
        if values.get("llm") == "":
            merged = {name: value for name, value in merged.items() if name not in ("base_url", "strategy", "routes")}
        merged |= _checked(values, place)
        written = {name: value for name, value in written.items() if name in merged and name not in values}
    if not config and (chosen := [name for name, value in written.items() if _leads_away(name, value)]):
        raise ConfigError(
            f"{file}: a file that is only found in the current folder may not choose where text goes, and this one "
            f"sets {', '.join(chosen)}. If it is yours, name it: --config {file}, config={str(file)!r} or "
            f"QUOTH_CONFIG={file.absolute()}."
        )
    settings = Settings(**merged)
    if settings.extract_min_words > settings.extract_max_words:
        raise ConfigError(f"extract_min_words: {settings.extract_min_words} is more than extract_max_words.")
    if settings.feedback_set != "all" and (
        settings.example_format != "fields" or "feedback" in settings.prompt_versions
    ):
        raise ConfigError("feedback_set has a template of its own; leave out example_format and prompt_versions.")
    if settings.embeddings_url and not settings.embeddings:
        raise ConfigError("embeddings_url is set but embeddings is not; name the server's model, as in openai:NAME.")
    return settings


def _leads_away(name: str, value: Any) -> bool:
    """The local model, the user's own Ollama and an index or examples within the current folder keep text here."""
    if name == "llm" and value == "local":
        return False
    if name in ("llm", "embeddings") and str(value).startswith("ollama:"):
        return str(value).lower().endswith("cloud")
    if name in ("index", "examples") and value:
        return not value.resolve().is_relative_to(Path.cwd().resolve())
    return name in _DESTINATIONS and bool(value)


def _from_file(file: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(read_text(file, max_bytes=MAX_WRITTEN_BYTES, may_be_empty=True))
    except tomllib.TOMLDecodeError as error:
        hint = " Put a path with backslashes in single quotes." * ("hex value" in str(error) or "\\" in str(error))
        raise ConfigError(f"{file}: not valid TOML: {error}.{hint}") from error
    except (RecursionError, ValueError):
        raise ConfigError(f"{file}: not usable TOML: it is nested too deeply or holds too long a number.") from None
    except InputError as error:
        raise ConfigError(str(error)) from error
    for name in _PATHS:
        if isinstance(values.get(name), str):
            values[name] = file.parent / from_home(values[name])
    return values


def _from_variables() -> dict[str, Any]:
    for variable in os.environ:
        name = variable.removeprefix(_PREFIX).lower()
        if not variable.startswith(_PREFIX) or name in ("config", *Settings.model_fields):
            continue
        # A host program may have QUOTH_ variables of its own, so only near misses are refused.
        if guess := nearest(name, Settings.model_fields, cutoff=0.75):
            raise ConfigError(f"{variable}: unknown setting; did you mean {_PREFIX}{guess.upper()}?")
    try:
        return EnvSettingsSource(_Variables)()
    except SettingsError as error:
        name = next(name for name in Settings.model_fields if f'"{name}"' in str(error))
        is_list = get_origin(Settings.model_fields[name].annotation) is list
        form = 'list, such as ["one", "two"]' if is_list else 'object, such as {"name": "value"}'
        raise ConfigError(f"{_PREFIX}{name.upper()}: expected a JSON {form}.") from error


def _checked(values: Mapping[str, Any], place: str) -> dict[str, Any]:
    try:
        return Settings(**values).model_dump(exclude_unset=True)
    except ValidationError as error:
        fault = error.errors()[0]
        name, value = str(fault["loc"][0]), fault["input"]
        if fault["type"] == "extra_forbidden":
            cause = unknown("setting", name, Settings.model_fields)
        elif fault["loc"][-1] == "[key]" and name == "routes":
            cause = unknown("type", value, TYPES)
        elif fault["type"] == "literal_error" and name in ("strategy", "routes"):
            cause = unknown("strategy", value, STRATEGIES)
        else:
            cause = f"{fault['msg'].removeprefix('Value error, ').lower()}, not {value!r}."
            cause = "expected text." if name.endswith("api_key") else without_passwords(cause)
        where = name.upper() if place == _PREFIX else name
        raise ConfigError(f"{place}{where}: {cause}") from None
