"""Versioned prompt files, and parsers for the replies that they ask for."""

from quoth.prompts.library import Prompt, PromptLibrary

__all__ = ["Prompt", "PromptLibrary"]
