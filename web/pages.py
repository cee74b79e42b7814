"""Fill a page's template. Its style and script are put inside it, and its policy allows nothing else."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from quoth.wording import outcome, own_warnings, words_for

_FOLDER = Path(__file__).parent


def rendered(page: str, sheet: str | None = None, /, **values: Any) -> str:
    policy = "default-src 'none'; img-src data:"
    for kind, file in (("style", _FOLDER / f"{sheet or page}.css"), ("script", _FOLDER / f"{page}.js")):
        if file.exists():
            values[kind] = Markup(file.read_text(encoding="utf-8"))
            policy += (
                f"; {kind}-src 'sha256-{base64.b64encode(hashlib.sha256(values[kind].encode()).digest()).decode()}'"
            )
    return _template(page).render(**values, policy=policy)


@cache
def _template(page: str) -> Template:
    loader = FileSystemLoader(_FOLDER)
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"outcome": outcome, "own_warnings": own_warnings, "words": words_for}
    return environment.get_template(f"{page}.html")
