"""When a provider says that a prompt is too long, send a shorter one."""

from collections.abc import Callable
from dataclasses import replace

from quoth.chains.job import Job
from quoth.models.chat import ChatModel
from quoth.models.faults import TooLongError
from quoth.models.tokens import prompt_size

_KEPT, _MARGIN = 0.6, 0.9
_MOST_ATTEMPTS = 14


def shrinking(attempt: Callable[[Job], Job], job: Job, model: ChatModel) -> Job:
    """Run `attempt` with a smaller budget each time, until the provider takes the prompt or nothing is left of it."""
    done = attempt(job)
    for _ in range(_MOST_ATTEMPTS):
        if not done.too_long:
            break
        assert isinstance(done.fault, TooLongError)
        budget = int(prompt_size(done.messages) * min(_KEPT, _MARGIN * done.fault.share))
        shorter = attempt(replace(job, budget=budget, usage=done.usage))
        if shorter.error and not shorter.messages:
            break
        done = shorter
        if not done.error:
            # Only now is it known that length was the cause.
            model.shrink(budget)
            done = done.warned("The provider could not take the whole prompt, so it was shortened; set context_window.")
    return done
