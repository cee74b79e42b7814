"""Uploaded files as a record. Their names are only shown, and never used as paths."""

import re
import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from quoth.documents import Record
from quoth.errors import InputError
from quoth.scratch import Scratch
from quoth.web.review_page.files import originals_of
from quoth.web.review_page.store import Originals


def record_of(uploads: Sequence[tuple[str, BinaryIO]], title: str, cache_dir: Path) -> tuple[Record, Originals]:
    with closing(Scratch(cache_dir)) as scratch:
        names: dict[str, str] = {}
        for number, (name, stream) in enumerate(uploads, 1):
            suffix = re.search(r"\.[A-Za-z0-9]{1,8}\Z", name)
            file = Path(scratch.path, f"upload-{number}-{suffix[0] if suffix else ''}")
            with file.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
            names[str(file)] = re.split(r"[/\\]", name)[-1][-200:] or f"file {number}"

        def renamed(text: str) -> str:
            return re.sub("|".join(map(re.escape, names)), lambda path: names[path[0]], text)

        try:
            record = Record.of(list(map(Path, names)))
        except InputError as error:
            raise InputError(renamed(str(error))) from None
        originals = originals_of(record.documents)
    for document in record.documents:
        document.metadata["source"] = names[document.metadata["source"]]
        if unread := document.metadata.get("unread"):
            document.metadata["unread"] = list(map(renamed, unread))
    files = tuple(file.model_copy(update={"source": names[file.source]}) for file in record.files)
    return replace(record, name=title.strip() or ", ".join(names.values()), files=files), originals
