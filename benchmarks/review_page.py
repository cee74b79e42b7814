"""How long the review page takes to open, against a tenth the size: a queue of records, and a long PDF.

Usage: python benchmarks/review_page.py

The time runs from a new tab until the rows show, or until the last page's evidence is marked on its picture. The first
opening of each is given apart, since the server then reads the text from its file.
"""

import ctypes
import io
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from statistics import median

import pypdfium2
from playwright.sync_api import Browser, sync_playwright
from processes import QUOTH
from pypdfium2 import raw

from quoth import Answer, Settings
from quoth.chains.job import evidence_of
from quoth.chains.request import Request
from quoth.chains.review import audit_of
from quoth.checklists.files import parse_checklist
from quoth.documents import Record, Span
from quoth.documents.windows import Passage
from quoth.web.review_page.files import originals_of
from quoth.web.review_page.store import ReviewStore
from quoth.web.review_page.stored_review import StoredReview

QUESTIONS = "".join(f"  - {{id: q{n}, text: 'What is the code {n}?', type: text}}\n" for n in range(10))
CHECKLIST = parse_checklist(f"questions:\n{QUESTIONS}", "codes", "codes")


def pdf(pages: int) -> bytes:
    made = pypdfium2.PdfDocument.new()
    for number in range(pages):
        page = made.new_page(612, 792)
        lines = [
            f"On day {number * 40 + n} the ward was quiet, and nothing else was noted by anyone." for n in range(40)
        ]
        for row, line in enumerate(lines + [f"Code {n}: X{n}Y" for n in range(10)] * (number == pages - 1)):
            text, encoded = raw.FPDFPageObj_NewTextObj(made, b"Helvetica", 10), f"{line}\0".encode("utf-16-le")
            raw.FPDFText_SetText(text, ctypes.cast(encoded, raw.FPDF_WIDESTRING))
            raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 60, 740 - 13 * row)
            raw.FPDFPage_InsertObject(page, text)
        page.gen_content()
    made.save(saved := io.BytesIO())
    return saved.getvalue()


def fill(file: Path, records: int, pages: int) -> None:
    """The answers are made up, since no model is timed."""
    Path("record.pdf").write_bytes(pdf(pages))
    record, answers = Record.of(Path("record.pdf")), {}
    for number, item in enumerate(CHECKLIST.questions):
        start = record.documents[0].page_content.index(value := f"X{number}Y")
        piece = evidence_of(Request(item.text, record.documents), Passage(0, Span(start, start + 3)), "quoted")
        said = {"status": "answered", "values": [value], "evidence": [piece], "strategy": "reader"}
        answers[item.id] = Answer(question=item.text, id=item.id, type="text", confidence=number / 9, **said)
    audit = audit_of(CHECKLIST, record, Settings(), "")
    shared = {"min_confidence": 0.6, "unread": [], "answers": answers, "audit": audit}
    first, *others = (
        StoredReview(id=f"r{n}", name=f"Record {n}", checklist_text=CHECKLIST.text, **shared) for n in range(records)
    )
    (store := ReviewStore(file)).add(first, record.documents, originals_of(record.documents))
    store.add_new(others)


def opened(browser: Browser, address: str, sign: str) -> float:
    with browser.new_context() as context:
        page, began = context.new_page(), time.perf_counter()
        page.goto(address)
        while not page.evaluate("(sign) => Boolean(document.querySelector(sign))", sign):
            assert time.perf_counter() - began < 20
            time.sleep(0.01)
        return time.perf_counter() - began


def timed(browser: Browser, url: str, size: int) -> dict[tuple[str, int], tuple[float, float]]:
    opened(browser, url, "#records a")
    found = {}
    for kind, place, sign in (("queue", "", "#records a"), ("PDF", "#r0/q0", ".picture:has(.current) img")):
        first, *later = (opened(browser, url + place, sign) for _ in range(6))
        found[kind, size] = first, median(later)
    return found


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder), sync_playwright() as playwright:
        browser, found = playwright.chromium.launch(executable_path=shutil.which("chromium")), {}
        for records, pages in ((100, 50), (1000, 500)):
            fill(file := Path(f"{records}.db"), records, pages)
            command = [QUOTH, "serve", "--port", "0", "--corrections", str(file)]
            with Path("log").open("w") as log, subprocess.Popen(command, stderr=log) as server:
                while not (said := re.search(r"Review page: (\S+)\n", Path("log").read_text())):
                    assert server.poll() is None
                    time.sleep(0.2)
                try:
                    found |= timed(browser, said[1], records)
                finally:
                    server.kill()
        for kind in ("queue", "PDF"):
            for when, small, large in zip(("first", "later"), found[kind, 100], found[kind, 1000], strict=True):
                print(f"{kind}, {when}: {large:.2f} s against {small:.2f} s, {large / small:.2f} times")


if __name__ == "__main__":
    main()
