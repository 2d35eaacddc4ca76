"""Tasks on the Dask cluster that the caller chose through joblib.

joblib's back end only shows the way there. It would scatter what the tasks share, which then dies
with its workers, and it would wait for ever for a task that Dask has given up on. So a client of
Dask's runs the tasks, and what they share is itself a task, which is made again when it is lost.

So a worker that dies costs only time: its tasks go to another, or wait for a new one. A task on
which too many have died raises Dask's ``KilledWorker``, and no answer is given with one missing.
"""

import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from joblib import Parallel, delayed

_HEAD_START = 2.0  # seconds to wait for every worker to have the job; a busy one joins later
_TASKS_PER_THREAD = 3  # enough to keep a cluster busy; more would only fill the scheduler's memory


class Cluster(NamedTuple):
    """A scheduler, and the options of ``Client.submit`` that say which workers may be used."""

    identity: str
    address: str
    restrictions: dict[str, Any]


def in_a_dask_task() -> bool:
    if (distributed := sys.modules.get("distributed")) is None:
        return False
    try:
        distributed.get_worker()
    except ValueError:
        return False
    return True


def cluster_behind(backend: Any) -> Cluster | None:
    """Where a task of this back end finds itself, if on a worker of Dask's."""
    if "distributed" not in sys.modules:
        return None
    found: list[Cluster | None] = Parallel(-1, backend)([delayed(_whereabouts)()])
    return found[0]


def _whereabouts() -> Cluster | None:
    if not in_a_dask_task():
        return None
    from distributed import get_client, get_worker

    return Cluster(*get_client().run_on_scheduler(_as_scheduled, get_worker().get_current_task()))


def _as_scheduled(key: str, dask_scheduler: Any) -> tuple[str, str, dict[str, Any]]:
    task = dask_scheduler.tasks[key]
    options = {
        "workers": [*(task.worker_restrictions or ()), *(task.host_restrictions or ())],
        "allow_other_workers": task.loose_restrictions,
        "resources": task.resource_restrictions,
    }
    return dask_scheduler.id, dask_scheduler.address, {k: v for k, v in options.items() if v}


@contextmanager
def on_cluster(
    cluster: Cluster, run: Callable[[Any, bytes], bytes], job: bytes, tasks: Iterator[bytes]
) -> Iterator[Iterator[bytes]]:
    """``run(pickle.loads(job), task)`` for each task, in order."""
    import dask

    with ExitStack() as stack:
        client = _client_of(cluster, stack)
        # Dask's warning about large tasks advises scattering.
        limit = {"distributed.admin.large-graph-warning-threshold": sys.maxsize}
        stack.enter_context(dask.config.set(limit))
        submit = partial(client.submit, pure=False, **cluster.restrictions)
        threads, held = client.nthreads(), submit(pickle.loads, job)
        stack.callback(client.cancel, held)  # and with it every task that is still pending
        if not cluster.restrictions:  # or the first worker to have the job would get every task
            fetches = [submit(id, held, workers=[w], allow_other_workers=True) for w in threads]
            with suppress(TimeoutError):
                list(_in_order(iter(fetches), len(fetches), _HEAD_START))
        futures = (submit(run, held, task) for task in tasks)
        yield _in_order(futures, _TASKS_PER_THREAD * max(sum(threads.values()), 2))


def _client_of(cluster: Cluster, stack: ExitStack) -> Any:
    """The caller's own if it is the default, since that has the credentials.

    Any other is reached by its scheduler's address, with Dask's configured security settings.
    """
    from distributed import Client

    with suppress(ValueError):
        if (client := Client.current()).scheduler_info()["id"] == cluster.identity:
            return client
    return stack.enter_context(Client(cluster.address, set_as_default=False))


def _in_order(futures: Iterator[Any], at_once: int, seconds: float | None = None) -> Iterator[Any]:
    """Taking a future from the iterator submits its task."""
    pending = deque(islice(futures, at_once))
    while pending:
        yield pending.popleft().result(seconds)
        pending.extend(islice(futures, 1))
