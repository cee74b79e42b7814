"""The embedded T5 model and the chat providers."""
