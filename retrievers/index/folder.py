"""The index's folder: a manifest that names the current segments, each of which never changes.

A writer builds new segments beside those that they replace, and then replaces the manifest. So readers need no
lock, and a kill at any point leaves the last index whole.
"""

import re
import secrets
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError, model_validator

from quoth.errors import DamagedIndexError, InputError, cause_of
from quoth.folders import files_of, locked, publish, remove_versions
from quoth.storage import write_whole

# Of the folder, and of what a server holds.
FORMAT, SERVER_FORMAT = 2, 1
_MANIFEST, LEDGER = "index.json", "ledger.json"
LOCKED = "another writer has locked the index; try again when it is done."
_SEGMENT = r"data-[0-9a-f]{12}"
_OWN = re.compile(rf"{_SEGMENT}|(?:writer|draft)\.lock")


class State(BaseModel):
    """What every reader of an index must agree on. A server holds it too."""

    format: int = SERVER_FORMAT
    embeddings: str
    dimensions: int = 0
    # A writer has begun and not ended, so some documents may be missing.
    unfinished: bool = False
    # On a server: the collection of the vectors, and a token that changes with the documents.
    vectors: str = ""
    revision: str = ""


class Segment(BaseModel):
    """A folder with some of the documents, their words and their vectors."""

    name: str = Field(pattern=f"^{_SEGMENT}$")
    checksums: dict[str, int]
    # It may still hold vectors of documents that were replaced, marked as deleted.
    has_remains: bool = True


class Manifest(State):
    segments: list[Segment] = Field(default_factory=list)
    # The model whose token vectors are stored.
    colbert: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, fields: Any) -> Any:
        """It had one segment, laid out as all still are."""
        if isinstance(fields, dict) and fields.get("generation"):
            return fields | {"segments": [{"name": fields["generation"], "checksums": fields.get("checksums", {})}]}
        return fields


class _Versioned(BaseModel):
    format: int


class Folder:
    def __init__(self, path: Path) -> None:
        # The host may change its working folder.
        self.name, self.path = str(path), path.absolute()

    def manifest(self) -> Manifest | None:
        """None if there is no index yet."""
        try:
            content = (self.path / _MANIFEST).read_bytes()
        except FileNotFoundError:
            if any(self.path.glob("data-*/catalog.sqlite3")):
                raise self.damaged(f"{_MANIFEST} is missing") from None
            return None
        except OSError as error:
            raise InputError(f"{self.name}: cannot be opened as an index ({cause_of(error)}).") from error
        try:
            check_format(_Versioned.model_validate_json(content).format, self.name)
            return Manifest.model_validate_json(content)
        except ValidationError:
            raise self.damaged(f"{_MANIFEST} cannot be read") from None

    def ledger(self) -> bytes:
        return (self.path / LEDGER).read_bytes() if (self.path / LEDGER).exists() else b""

    def keep_ledger(self, content: bytes) -> None:
        write_whole(self.path / LEDGER, content)

    def places(self, manifest: Manifest) -> list[Path]:
        return [self.path / segment.name for segment in manifest.segments]

    def check(self, segments: Sequence[Segment], only: str | None = None) -> None:
        """Chroma may crash on a damaged file, or search it without a word."""
        for segment in segments:
            for name, expected in segment.checksums.items():
                try:
                    if only in (None, name) and _checksum(self.path / segment.name / name) != expected:
                        raise self.damaged(f"{segment.name}/{name} has changed")
                except FileNotFoundError:
                    raise self.damaged(f"{segment.name}/{name} is missing") from None

    @contextmanager
    def reading(self, segments: Sequence[Segment]) -> Iterator[None]:
        """A writer may remove a segment meanwhile. A copy of it then lacks files, and nothing else says so."""
        self.check(segments)
        try:
            yield
        finally:
            self.check(segments)

    def damaged(self, cause: str) -> DamagedIndexError:
        return DamagedIndexError(
            f"{self.name}: the index is damaged ({cause}). "
            f"Build it again with `quoth index PATH --index {self.name} --rebuild`, and add all that it held, "
            "with any --metadata."
        )

    def create(self) -> None:
        """A folder that holds other things is refused, because its user may have meant the documents."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        names = [file.name for file in self.path.iterdir()]
        if not any(map(_OWN.fullmatch, names)) and any(name != _MANIFEST and name[0] != "." for name in names):
            raise InputError(f"{self.name}: holds other files and is not an index; give a new or empty folder.")

    def writing(self) -> AbstractContextManager[object]:
        self.create()
        return locked(self.path / "writer.lock", f"{self.name}: {LOCKED}")

    def drafting(self) -> FileLock:
        """Held while a server's documents are copied, which readers do too."""
        self.create()
        return FileLock(self.path / "draft.lock")

    def new_segment(self) -> Path:
        (draft := self.path / f"data-{secrets.token_hex(6)}").mkdir()
        return draft

    def publish(self, manifest: Manifest, drafts: Sequence[Path] = ()) -> Manifest:
        """Make the manifest's segments current, of which `drafts` are new, and remove all others."""
        manifest = manifest.model_copy(update={"format": FORMAT})
        publish(self.path / _MANIFEST, manifest.model_dump_json(indent=2).encode(), drafts)
        self.tidy(manifest)
        return manifest

    def tidy(self, manifest: Manifest) -> None:
        remove_versions(self.path, _SEGMENT, but=[segment.name for segment in manifest.segments])


def check_format(found: int, place: str, newest: int = FORMAT) -> None:
    if found > newest:
        raise InputError(f"{place}: the index has format {found}, and this Quoth reads up to {newest}; upgrade it.")


def checksums(draft: Path) -> dict[str, int]:
    return {file.relative_to(draft).as_posix(): _checksum(file) for file in files_of(draft)}


def _checksum(file: Path) -> int:
    status = file.stat()
    return _checksum_when(file, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=4096)
def _checksum_when(file: Path, stamp: tuple[int, int, int]) -> int:
    """A file is read again only if its `stamp` has changed."""
    total = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            total = zlib.crc32(block, total)
    return total
