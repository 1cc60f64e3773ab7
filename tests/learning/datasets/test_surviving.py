"""Whatever befalls a collection, the same command ends with the same bytes."""

import errno
import json
import os
import shutil
import subprocess
import sys
from itertools import count

import distributed
import psutil
import pyarrow.parquet as pq
import pytest

import eisa
from eisa._util.process_pool import in_order, worker_pool
from eisa.learning.datasets.lerobot import publish
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.store import Store
from tests.learning.datasets.kept import RECIPE, contents, five

pytestmark = pytest.mark.slow


def loadable(folder):
    """How many episodes a reader is told of, each of which is all there."""
    told = json.loads((folder / "meta/info.json").read_text())["total_episodes"]
    frames = pq.read_table(folder / "data")["episode_index"].to_pylist()
    episodes = pq.read_table(folder / "meta/episodes").to_pylist()[:told]
    assert [frames.count(index) for index in range(told)] == [each["length"] for each in episodes]
    counted = json.loads((folder / "meta/stats.json").read_text())["action"]["count"][0]
    assert counted >= sum(each["length"] for each in episodes)
    return told


def test_a_kill_during_episode_four_leaves_three_and_no_gap(tmp_path, tmp_path_factory):
    options = [f"--{key}={value}" for key, value in RECIPE.items()]
    command = [sys.executable, "-c", "import eisa.cli; eisa.cli.main()", "collect", "pick_place", *options]
    command += ["--episodes=5", f"--out={tmp_path}"]
    with subprocess.Popen([*command, "--workers=1"], stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "3 of 5" in line)
        workers = psutil.Process(process.pid).children()
        process.kill()
    assert loadable(tmp_path) == 3
    with (tmp_path / "eisa/attempts.jsonl").open("a") as ledger:
        ledger.write('{"seed":10,"stat')
    subprocess.run([*command, "--workers=2"], check=True)
    assert contents(tmp_path) == contents(five(tmp_path_factory))
    assert not [each for each in workers if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]


def test_a_full_disk_at_any_write_loses_nothing(tmp_path_factory, monkeypatch):
    source, sync = Dataset(five(tmp_path_factory)), os.fsync

    def write(folder):
        with Store.open(folder, source.header) as store:
            for index in range(len(store.episodes), 2):
                store.add(source.episodes[index], source.episode_data(index))
                publish(store, newest=True)
            publish(store)

    write(whole := tmp_path_factory.mktemp("whole"))
    for room in count():
        folder, writes = tmp_path_factory.mktemp("full"), count()

        def filling(descriptor, room=room, writes=writes):
            if next(writes) >= room:
                os.ftruncate(descriptor, os.fstat(descriptor).st_size - 3)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            sync(descriptor)

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", filling)
            try:
                write(folder)
                break
            except eisa.InputError as fault:
                assert "No space left" in str(fault)
        assert not (folder / "meta/info.json").exists() or loadable(folder) >= 1
        write(folder)
        assert contents(folder) == contents(whole)
    assert room > 16


def test_extending_a_copy_made_of_hard_links_leaves_the_original(tmp_path, tmp_path_factory):
    (first := five(tmp_path_factory)).joinpath("eisa/partial").write_text("left by a kill")
    before, copy = contents(first), shutil.copytree(first, tmp_path / "copy", copy_function=os.link)
    assert eisa.collect("pick_place", episodes=6, out=copy, workers=1, **RECIPE).added == 1
    assert contents(first) == before


def test_two_writers_never_share_a_folder(tmp_path_factory):
    with Store.open(folder := five(tmp_path_factory)), pytest.raises(eisa.InputError, match="another process"):
        eisa.collect("pick_place", episodes=6, out=folder, **RECIPE)


def test_a_cluster_that_loses_a_worker_makes_the_same_dataset(tmp_path, tmp_path_factory):
    def kill_one(doing, done, total):
        if done == 1:
            psutil.Process(cluster.workers[0].pid).kill()

    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        address = cluster.scheduler_address
        eisa.collect("pick_place", episodes=5, out=tmp_path, cluster=address, on_progress=kill_one, **RECIPE)
    assert contents(tmp_path) == contents(five(tmp_path_factory))


def test_a_scheduler_that_goes_away_is_named_with_the_remedy():
    command = [sys.executable, "-m", "distributed.cli.dask_scheduler", "--host=127.0.0.1", "--port=0"]
    command += ["--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as scheduler:

        def jobs():
            yield 1
            scheduler.kill()

        try:
            address = next(line for line in scheduler.stderr if "Scheduler at:" in line).split()[-1]
            gone = f"scheduler at '{address}' has gone away; .* the same command"
            with pytest.raises(eisa.InputError, match=gone), worker_pool(cluster=address) as pool:
                list(in_order(pool, abs, jobs()))
        finally:
            scheduler.kill()


def test_a_dead_worker_costs_only_its_own_job(tmp_path):
    def square(number):
        with (log := tmp_path / str(number)).open("a") as stream:
            stream.write("x")
        if number == 3 or (number == 1 and log.read_text() == "x"):
            os._exit(1)
        return number**2

    with worker_pool(2) as pool:
        assert list(in_order(pool, square, range(5))) == [(0, 0), (1, 1), (2, 4), (3, None), (4, 16)]
    assert [len((tmp_path / str(number)).read_text()) for number in range(5)] == [1, 2, 1, 3, 1]
