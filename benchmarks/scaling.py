"""Whether time and memory grow in proportion to the job. Each size runs in a process of its own.

python -m benchmarks.scaling
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import eisa


def to_and_fro(calls):
    """From the table to the plate, and back."""
    steps = [{"kind": "pick"}, {"kind": "place", "on": "plate"}, {"kind": "pick"}, {"kind": "place", "on": "table"}]
    body = {"kind": "sequence", "items": [{"kind": "invoke", "call": {"object": "cube", **each}} for each in steps]}
    repeated = {"kind": "repeat", "count": 5, "body": body}
    return {"program_id": "to_and_fro", "program": {"kind": "repeat", "count": calls // 20, "body": repeated}}


def cost(work, calls):
    """CPU seconds and MiB, beyond those of a first small job."""
    eisa.run("pick_place")
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    done = getattr(eisa, work)(to_and_fro(calls), scene="pick_place")
    assert getattr(done, "error", None) is None, done.error
    return time.process_time() - before[1], (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before[0]) / 1024


if __name__ == "__main__":
    for work, sizes in {"compile_task": (1000, 10_000), "run": (20, 200)}.items():
        for calls in sizes:
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                print(
                    "{} of {} calls: {:.2f} s, {:.0f} MiB".format(
                        work, calls, *fresh.submit(cost, work, calls).result()
                    )
                )
