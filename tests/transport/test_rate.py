import math
from types import SimpleNamespace

import pytest

from eisa.transport import rate


@pytest.fixture
def clock(monkeypatch):
    made = SimpleNamespace(now=100.0, monotonic=lambda: made.now)
    monkeypatch.setattr(rate, "time", made)
    return made


@pytest.mark.parametrize(("speed", "hurried", "waiting"), [(1, 1, 1), (4, 0.25, 1), (math.inf, 0, 1), (0.5, 2, 2)])
def test_only_work_is_hurried(clock, speed, hurried, waiting):
    paced = rate.Rate(1, speed)
    assert (paced.due_s(True), paced.due_s(False)) == (100 + hurried, 100 + waiting)


def test_lateness_is_measured_and_made_up_within_a_bound(clock):
    paced = rate.Rate(0.02, 1)
    for late_s in [0.001] * 199 + [3]:
        clock.now = (due_s := paced.due_s(True)) + late_s
        paced.begin(due_s)
    assert due_s == pytest.approx(104)
    assert paced.due_s(True) == pytest.approx(clock.now - rate.MOST_DEBT_S + 0.02)
    seen = paced.lateness()
    assert (seen.ticks, seen.overruns, seen.max_s) == (200, 1, pytest.approx(3))
    assert 0.001 <= seen.median_s == seen.p99_s <= 0.00109
