import json
import subprocess
import sys
import time
from ipaddress import ip_address
from pathlib import Path

import psutil
import pytest

from quoth import Quoth
from quoth.cli.batch import BatchFile
from quoth.cli.cluster import Assignment, Worker
from quoth.cli.results import Results
from quoth.evals.manifest import Manifest

SCHEMA = 'questions:\n  - {id: born, text: "What is the date of birth?", type: date}\n'


def is_loopback(address):
    host = ip_address(address.ip)
    return (getattr(host, "ipv4_mapped", None) or host).is_loopback


def test_a_local_cluster_keeps_to_loopback_and_gives_the_same_table_though_a_worker_is_killed(run, write):
    write("list.yaml", SCHEMA)
    names = [write(f"{day}.txt", f"Name: Ann\nDate of birth: {day} May 1990\nWard: 4") for day in range(1, 29)]
    arguments = ["extract", "list.yaml", write("bad.pdf", "broken"), *names, "--each"]
    alone = run(*arguments, "--csv", "alone.csv")
    command = [sys.executable, "-m", "quoth.cli", *arguments, "--csv", "ray.csv", "--out", "run", "--ray", "local"]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as driver:
        while not (first := list(Path("run").glob("results/*/*.json"))):
            assert driver.poll() is None, driver.stderr.read()
            time.sleep(0.01)
        family, written = driver.children(recursive=True), first[0].stat().st_mtime_ns
        sockets = [own for one in (driver, *family) if one.is_running() for own in one.net_connections()]
        next(one for one in family if "MapWorker" in "".join(one.cmdline())).kill()
        out, err = driver.communicate()
    assert len(sockets) > 5
    assert all(is_loopback(own.laddr) for own in sockets), sockets
    assert (driver.returncode, out, Path("ray.csv").read_text()) == (2, alone.out, Path("alone.csv").read_text())
    assert "On Ray: 29/29\n" in err
    assert err.endswith("Records: 28 complete, 0 to review, 1 failed.\n")
    assert first[0].stat().st_mtime_ns == written
    assert not psutil.wait_procs(family, timeout=20)[1]


@pytest.fixture
def worker(write):
    rows = [{"question": "What is the ward?", "path": name} for name in ("a.txt", "none.txt")]
    file = write("rows.jsonl", "\n".join(map(json.dumps, rows)))
    write("a.txt", "Name: Ann\nWard: 4\nBed: 7")
    Path("run").mkdir()

    def rows_for(qa):
        return BatchFile(file, qa, {}, [], None)

    def make(folder="run", **settings):
        stored, setup = Results(Path(folder)), Manifest.made_with(Quoth(), dataset="")
        return Worker(Assignment(Path.cwd(), settings, setup, stored, lambda qa: rows_for(qa).keep))

    make.due = lambda: rows_for(Quoth()).due(Results(Path("run")))
    return make


def test_a_worker_keeps_a_batchs_answers_and_leaves_a_bad_row_to_the_command(worker):
    assert worker.due() == [0, 1]
    assert worker()({"place": [0, 1]}) == {"count": [2], "error": [""]}
    assert worker.due() == [1]


@pytest.mark.parametrize(("given", "message"), [({"folder": "gone"}, "cannot see"), ({"thorough": True}, "thorough")])
def test_a_worker_that_differs_from_the_command_answers_nothing(worker, given, message):
    assert message in worker(**given)({"place": [0]})["error"][0]
    assert worker.due() == [0, 1]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--ray local", "goes with --each"),
        ("--each --ray head:6379", "needs --out"),
        ("--each --ray ray://head:10001 --out run", "cannot use Ray's client"),
        ("--each --ray local --trace", "not both"),
    ],
)
def test_flags_that_cannot_work_are_refused_before_ray_starts(run, write, flags, message):
    result = run("review", "nda", write("a.txt", "Ohio law governs."), *flags.split())
    assert (result.status, message in result.err) == (2, True)
