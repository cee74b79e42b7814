"""A line of a form as what it asserts. T5 has no pieces for boxes, so it would read every option as ticked."""

import re
from collections.abc import Sequence

_TICKED = r"[☒☑✅✓✔■▣]|\[ ?[xX✓✔✗✘√*] ?\]|(?<!\w)\( ?[xX✓✔✗✘√•] ?\)|_+[xX✓]_+"
_EMPTY = r"[☐□▢❑❒◻⬜]|\[[ _]*\]|\( +\)|\(_+\)"
BOX = re.compile(rf"(?P<ticked>{_TICKED})|{_EMPTY}")
# One circle alone is a bullet.
_CIRCLES, _AS_BOXES = re.compile(r"^(?=.*[○◯])(?:.*?[○◯●◉]){2}.*"), str.maketrans("○◯●◉", "☐☐☒☒")
_SHORT_ANSWER = r"(?:yes|no|y|n|n/a|unknown|unsure)"
_FIRST_WORD = re.compile(rf"({_SHORT_ANSWER})\b(?:\s*$|\s*[|\t]|\s{{2,}}|\s*[-–—:]\s)(.*)", re.IGNORECASE | re.DOTALL)
_ANY_FIRST_WORD = re.compile(rf"({_SHORT_ANSWER})\b(.*)", re.IGNORECASE | re.DOTALL)
_LAST_LABEL = re.compile(rf"(.*)\b({_SHORT_ANSWER})$|(.*[:?|]|)(.*)", re.IGNORECASE | re.DOTALL)
_COLUMNS = re.compile(rf"(?<![^\s|])((?:{_SHORT_ANSWER}[ \t|]+)+{_SHORT_ANSWER})[ \t|]*$", re.IGNORECASE | re.MULTILINE)
_LEADER = re.compile(r"\s*(?:\((?:Y/N|yes/no)\)[\s.:_]*|\.{4,}\s*|_{3,}\s*)", re.IGNORECASE)
_LETTER = re.compile(r"([:?|]) ?([YN])(?=$|[,;.]\s|\s[-–(|])")
_SIGN = re.compile(r"\(([-−+])\) ?(?=[a-zA-Z])")


def has_boxes(line: str) -> bool:
    return bool(BOX.search(line) or _CIRCLES.match(line))


def columns(above: str) -> list[str]:
    """The last heading in `above` that names columns of boxes, such as "Yes  No"."""
    headings = _COLUMNS.findall(above)
    return re.split(r"[\s|]+", headings[-1].title()) if headings else []


def asserted(line: str, columns: Sequence[str] = ()) -> str:
    """`line` without its unticked options. Empty if it offers options and none is known to be ticked."""
    line = _CIRCLES.sub(lambda circles: circles[0].translate(_AS_BOXES), line)
    if re.search(r"_[xX✓]_", line):
        line = re.sub(r"(?<!\S)_{2,}(?!\S)", "☐", line)
    if BOX.search(line):
        line = _ticked(line, columns)
    line = _LEADER.sub(": ", line).strip(" :") if _LEADER.search(line) else line
    line = _LETTER.sub(lambda short: f"{short[1]} {'Yes' if short[2] == 'Y' else 'No'}", line)
    return _SIGN.sub(lambda sign: "" if sign[1] == "+" else "no ", line)


def _ticked(line: str, columns: Sequence[str]) -> str:
    boxes = list(BOX.finditer(line))
    ends = [*(box.start() for box in boxes[1:]), len(line)]
    topic = line[: boxes[0].start()].strip(" \t\n|-*•")
    labels = [line[box.end() : end].strip(" \t\n|,;:/") for box, end in zip(boxes, ends, strict=True)]
    if len(boxes) > 1 and not any(labels[:-1]):
        # Boxes side by side take their labels from the heading above them.
        topic, labels = (
            f"{topic} {labels[-1]}".strip(),
            list(columns) if len(columns) == len(boxes) else [""] * len(boxes),
        )
    elif topic and not labels[-1].strip(".") and (opening := _LAST_LABEL.match(topic.removesuffix(":"))):
        # The boxes follow their labels, as in "Pacemaker: Yes [ ] No [x]".
        topic, first = (group.strip() for group in opening.groups() if group is not None)
        labels = [first, *labels[:-1]]
    elif last := (_ANY_FIRST_WORD if re.fullmatch(_SHORT_ANSWER, labels[0], re.I) else _FIRST_WORD).match(labels[-1]):
        # The topic follows the boxes, as in "[x] Yes [ ] No Pacemaker".
        topic, labels[-1] = f"{topic} {last[2].strip(' |:-–—')}".strip(), last[1]
    chosen = [label.strip() for box, label in zip(boxes, labels, strict=True) if box["ticked"]]
    if not chosen or not all(chosen):
        return ""
    topic, answer = topic.rstrip(" |,"), ", ".join(chosen)
    return f"{topic}{'' if topic.endswith((':', '?')) else ':'} {answer}" if topic else answer
