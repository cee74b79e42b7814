"""Answers for a person to read: each value highlighted in its sentence."""

import json
import sys
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from quoth.answers import Answer, Evidence
from quoth.wording import WHY_NOT, printable, unsure_because, working_of

# In characters. A value that is a whole clause is not shown again as its own evidence.
_SAID_ONCE = 200


def print_json(answer: Answer) -> None:
    print(json.dumps(answer.model_dump(mode="json")), flush=True)


def warn(*warnings: str, prefix: str = "") -> None:
    for warning in warnings:
        print(f"warning: {prefix}{printable(warning)}", file=sys.stderr)


def print_notes(answer: Answer, prefix: str = "") -> None:
    warn(*answer.warnings, prefix=prefix)
    if answer.error:
        print(f"failed: {prefix}{printable(answer.error)}", file=sys.stderr)


class Savings:
    """What a cascade spared the chat model."""

    def __init__(self) -> None:
        self._asked = self._passed = self._saved = 0

    def add(self, answers: Sequence[Answer]) -> None:
        self._asked += len(answers)
        self._passed += sum(one.strategy != "reader" for one in answers)
        self._saved += sum(one.usage.saved_calls for one in answers)

    def print(self) -> None:
        share = f"{self._passed:,} of {self._asked:,} questions ({self._passed / max(self._asked, 1):.0%})"
        print(f"cascade: {share} went on; calls of the chat model saved: {self._saved:,}.", file=sys.stderr)


def print_answer(answer: Answer, texts: Sequence[str]) -> None:
    from quoth.documents.sentences import sentence_of
    from quoth.documents.spans import Span

    console = Console(highlight=False)
    console.print(Text(printable(answer.question or "Keyphrases"), "bold"))
    doubtful = unsure_because(answer)
    if "conflict" in answer.flags and answer.by_document:
        for part in answer.by_document:
            print_answer(part.model_copy(update={"question": f"In {part.source}:"}), texts)
        return
    for number, value in enumerate(answer.values):
        remark = " (not in the text)" * (answer.type == "keyphrases" and number >= len(answer.evidence))
        console.print(Text(f"  {printable(value)}{remark}", "bold yellow" if doubtful or remark else "bold green"))
    if working := working_of(answer):
        console.print(Text(f"  {printable(working)}"))
    if doubtful:
        console.print(Text(f"  ({doubtful}: this may be wrong or incomplete)", "yellow"))
    if answer.status == "failed":
        console.print(Text("  failed", "bold red"))
    elif answer.reason:
        console.print(Text(f"  not found ({answer.reason}): {WHY_NOT[answer.reason]}", "bold yellow"))

    by_sentence: dict[tuple[int, Span], list[Evidence]] = {}
    for piece in answer.evidence:
        sentence = sentence_of(Span(piece.start, piece.end), texts[piece.document])
        by_sentence.setdefault((piece.document, sentence), []).append(piece)
    for (document, (start, end)), pieces in by_sentence.items():
        line = texts[document].count("\n", 0, start) + 1
        place = f"page {pieces[0].page}" if pieces[0].page else f"line {line}"
        kind = "" if pieces[0].origin == "quoted" else ", closest passage" if answer.reason else ", retrieved"
        console.print()
        console.print(Text(f"  {printable(pieces[0].source)}, {place}{kind}", "cyan"), soft_wrap=True)
        if len(pieces[0].text) > _SAID_ONCE and pieces[0].text in answer.values:
            continue
        marked = _marked(texts[document], start, end, pieces, in_colour=console.color_system is not None)
        for row in marked.wrap(console, max(console.width - 4, 20)):
            row.rstrip()
            console.print(Text("    ") + row, soft_wrap=True)

    confidence = "" if answer.confidence is None else f", confidence {answer.confidence:.2f}"
    console.print(Text(f"\n  {answer.type} by {answer.strategy}{confidence}\n", "dim"))


def _marked(text: str, start: int, end: int, pieces: Sequence[Evidence], *, in_colour: bool) -> Text:
    marked = Text()
    for piece in sorted(pieces, key=lambda piece: (piece.start, -piece.end)):
        if piece.origin == "quoted" and piece.end > start:
            words = printable(text[max(piece.start, start) : piece.end])
            marked.append(printable(text[start : piece.start]))
            marked.append(words if in_colour else f"[[{words}]]", "bold reverse yellow")
            start = piece.end
    return marked.append(printable(text[start:end]))
