"""Checklists: their questions, their decision rules, and the YAML files that hold them."""

from quoth.checklists.checklist import Checklist, Item
from quoth.checklists.files import built_in, load_checklist

__all__ = ["Checklist", "Item", "built_in", "load_checklist"]
