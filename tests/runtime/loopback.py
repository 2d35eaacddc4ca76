"""A real Dask cluster: a scheduler in this process, and two worker processes on 127.0.0.1."""

import logging
import os
import pickle
import subprocess
import sys
import time
from contextlib import contextmanager

import dask
import joblib
from distributed import Client, LocalCluster, SchedulerPlugin

from tests.shared import ROOT

WORKER = ["-m", "distributed.cli.dask_worker", "--host", "127.0.0.1", "--nthreads", "1"]
WORKER += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
WORKER += ["--no-nanny"]  # now and then one fails to restart its worker, so we do that
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    "silence_logs": logging.CRITICAL,
}


class Loopback:
    def __init__(self, scheduler, client):
        self.scheduler, self.client, self.processes = scheduler, client, []

    def fill(self):
        self.processes = [process for process in self.processes if process.poll() is None]
        while len(self.processes) < 2:
            command = [sys.executable, *WORKER, self.scheduler.address]
            environment = os.environ | {"OMP_NUM_THREADS": "1"}
            self.processes.append(
                subprocess.Popen(command, cwd=ROOT, env=environment, stderr=subprocess.DEVNULL)
            )

    def kill(self, count):
        for process in self.processes[:count]:
            process.kill()
            process.wait()

    def run(self, call, kill=0):
        """The answer of a call under the Dask back end, and what the scheduler saw of it."""
        while len(self.scheduler.workers) < 2:  # the caller guards against hangs
            self.fill()
            time.sleep(0.05)
        watch = Watch(self, kill)
        self.scheduler.add_plugin(watch, name="watch")
        try:
            with joblib.parallel_config(backend="dask"):
                return call(), watch
        finally:
            self.scheduler.remove_plugin("watch")


class Watch(SchedulerPlugin):
    """Sees every task, and kills so many workers when the first is done. Others then start."""

    def __init__(self, cluster, victims):
        self.cluster, self.victims = cluster, victims
        self.bytes, self.workers, self.done_after_kill = {}, set(), 0

    def transition(self, key, start, finish, *_, worker=None, **__):
        if finish == "processing":
            self.bytes[key] = len(pickle.dumps(self.cluster.scheduler.tasks[key].run_spec))
        if finish == "memory" and key.startswith("_run"):
            self.workers.add(worker)
            self.done_after_kill += not self.victims
            self.cluster.kill(self.victims)
            self.cluster.fill()
            self.victims = 0


@contextmanager
def loopback():
    settings = {"distributed.scheduler.active-memory-manager.start": False}  # it drops copies
    with (
        dask.config.set(settings),
        LocalCluster(n_workers=0, **LOOPBACK) as local,
        Client(local) as client,
    ):
        cluster = Loopback(local.scheduler, client)
        try:
            yield cluster
        finally:
            cluster.kill(2)
