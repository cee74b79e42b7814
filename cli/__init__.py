"""The `quoth` command. It parses, calls and prints."""
