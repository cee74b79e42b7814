"""`--trace`: the tree that LangSmith would get, on standard error."""

from langchain_core.runnables import RunnableConfig
from langchain_core.tracers.base import BaseTracer
from langchain_core.tracers.schemas import Run
from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from quoth.trace_privacy import shown
from quoth.wording import printable


class TreePrinter(BaseTracer):
    def _persist_run(self, run: Run) -> None:
        Console(stderr=True, highlight=False).print(_branch(run, {}))


def printing(wanted: bool) -> RunnableConfig:
    return {"callbacks": [TreePrinter()]} if wanted else {}


def _branch(run: Run, above: dict[str, str]) -> Tree:
    labels = {name: str(value) for name, value in run.metadata.items() if name in ("strategy", "prompt")}
    before, after = shown(run.inputs, False), shown(run.outputs, False)
    news = {name: value for name, value in labels.items() if above.get(name) != value}
    # A step that has parts changes only what they change.
    if not run.parent_run_id:
        news |= {name: after[name] for name in ("strategy", "prompt", "status") if name in after}
    elif not run.child_runs:
        news |= {name: value for name, value in after.items() if before.get(name) != value and name not in labels}
    milliseconds = 1000 * ((run.end_time or run.start_time) - run.start_time).total_seconds()
    line = Text(printable(run.name), "bold").append(f"  {milliseconds:.0f} ms", "not bold dim")
    line.append("".join(f"  {name}={printable(str(value))}" for name, value in news.items()), "not bold cyan")
    if run.error:
        line.append(f"  {printable(run.error.partition('Traceback')[0])[:200]}", "red")
    tree = Tree(line)
    tree.children = [_branch(child, labels) for child in sorted(run.child_runs, key=lambda child: child.start_time)]
    return tree
