"""A chat model that runs in this process, on llama.cpp. Its modules need the extra `local`."""

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
LLM_TYPE = "quoth-local"


def local_name(llm: object) -> str | None:
    """The weights that `local`, `local:NAME` or the path of a GGUF file stands for. None for any other model."""
    if not isinstance(llm, str):
        return None
    provider, _, name = llm.partition(":")
    if provider == "local":
        return name or DEFAULT_MODEL
    # One letter before the colon is a drive.
    return llm if llm.lower().endswith(".gguf") and (not name or len(provider) == 1) else None
