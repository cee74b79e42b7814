"""The parts of Quoth that are installed only on request."""

from importlib.util import find_spec

from quoth.errors import ConfigError

# The modules that each extra in pyproject.toml brings.
MODULES = {
    "anthropic": ("langchain_anthropic",),
    "index": ("bm25s", "chromadb"),
    "learn": ("peft", "sklearn", "torch", "transformers"),
    "local": ("gguf", "psutil", "xllamacpp"),
    "mcp": ("mcp",),
    "ocr": ("cv2", "rapidocr"),
    "ollama": ("langchain_ollama",),
    "ray": ("pyarrow", "ray"),
    "serve": ("fastapi", "fastapi_offline", "python_multipart", "uvicorn"),
}


def require(extra: str, purpose: str) -> None:
    if not all(map(find_spec, MODULES[extra])):
        raise ConfigError(f"{purpose} needs the extra `{extra}`; in Quoth's clone, run `pip install '.[{extra}]'`.")
