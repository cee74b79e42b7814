"""The stored index of a collection. docs/index.md describes its folder and its format."""
