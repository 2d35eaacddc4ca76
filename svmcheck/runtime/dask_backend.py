"""What joblib's Dask back end needs to outlive a worker. It is imported only under that one."""

import pickle
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

import dask
from distributed import wait
from joblib._dask import DaskDistributedBackend

_HEAD_START = 2.0  # seconds to wait for every worker to have the job; a busy one joins later


class Cluster(DaskDistributedBackend):  # type: ignore[misc]
    """The caller's back end, afresh, so that no call meets what an interrupted one left."""

    def __init__(self, chosen: Any) -> None:
        timeout = chosen.wait_for_workers_timeout
        super().__init__(
            client=chosen.client, wait_for_workers_timeout=timeout, **chosen.submit_kwargs
        )

    def effective_n_jobs(self, n_jobs: int) -> int:
        """With one thread left on the cluster, joblib would run the tasks here, without the job."""
        return max(int(super().effective_n_jobs(n_jobs)), 2)

    def submit(self, func: Any, callback: Callable[[Any], None]) -> Any:
        """joblib would wait for ever for a task that Dask has given up on."""

        def report_failure(done: Future[Any]) -> None:
            if (error := done.exception()) is not None:
                callback(error)

        future = super().submit(func, callback)
        future.add_done_callback(report_failure)
        return future


@contextmanager
def held_by_scheduler(job: bytes, client: Any, options: dict[str, Any]) -> Iterator[Any]:
    """A future of the unpickled job. Unlike scattered data, it is made again if it is lost."""
    # Dask's warning about large tasks advises scattering.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize}):
        future = client.submit(pickle.loads, job, **options | {"pure": False})
        try:
            if not options:  # which may keep the tasks to some of the workers
                _hand_round(future, client)
            yield future
        finally:
            client.cancel(future)  # and with it every task that is still pending


def _hand_round(future: Any, client: Any) -> None:
    """Dask gives a task to a worker that has its input, so at first one would get them all."""
    fetches = [
        client.submit(id, future, workers=[worker], allow_other_workers=True, pure=False)
        for worker in client.nthreads()
    ]
    with suppress(TimeoutError):
        wait(fetches, _HEAD_START)
