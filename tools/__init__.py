"""The quote locator, the embedded reader, and the feedback tool around it."""

from typing import TYPE_CHECKING

from quoth.tools.quotes import locate

if TYPE_CHECKING:
    from quoth.tools.feedback import FeedbackTool

__all__ = ["FeedbackTool", "locate"]

if not TYPE_CHECKING:
    # Loaded on first use, so that `locate` does not pay for the model's libraries.
    def __getattr__(name: str) -> object:
        if name != "FeedbackTool":
            raise AttributeError(f"module 'quoth.tools' has no attribute {name!r}")
        from quoth.tools.feedback import FeedbackTool

        return FeedbackTool
