"""Quoth in a conversation: follow-ups, cited replies, and the tool for agents."""
