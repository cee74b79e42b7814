"""When a provider says that a prompt is too long, send a shorter one."""

from collections.abc import Callable
from dataclasses import replace

from quoth.chains.job import Job
from quoth.models.chat import ChatModel, prompt_size

_KEPT = 0.6
_MOST_ATTEMPTS = 14


def shrinking(attempt: Callable[[Job], Job], job: Job, model: ChatModel) -> Job:
    """Run `attempt` with a smaller budget each time, until the provider takes the prompt or nothing is left of it."""
    done = attempt(job)
    for _ in range(_MOST_ATTEMPTS):
        if not done.too_long:
            break
        budget = int(prompt_size(done.messages) * _KEPT)
        shorter = attempt(replace(job, budget=budget, usage=done.usage))
        if shorter.error and not shorter.messages:
            break
        done = shorter
        if not done.error:
            # Only now is it known that length was the cause.
            model.shrink(budget)
            done = done.warned("The provider refused the prompt as too long, so it was shortened; set context_window.")
    return done
