"""A failure under contact says what was touching, and how hard."""

from dataclasses import replace

import numpy as np
import pytest

from eisa.executor import contact_log
from eisa.isa.errors import Code
from eisa.isa.explanation import HAND, Explanation
from tests.executor.control.test_admittance import drawer, pull
from tests.executor.rig import CUBE, Bench, carry, pick, prop, q, reach

pytestmark = pytest.mark.slow


def test_a_jam_has_the_contacts_of_its_peak_and_not_those_after_it_gave_way():
    bench = Bench(drawer('frictionloss="100"'))
    result = pull(bench)
    told = Explanation.of(result.error)
    touch = told.contacts[0]
    assert (result.error.code, touch.first, touch.second) == (Code.JAMMED, HAND, "drawer")
    assert f"in contact: {touch}" in result.error.message

    pulls_n = {
        tick.observation.time_s: sum(
            each.force_n[0] * ((each.second == "drawer") - (each.first == "drawer"))
            for each in tick.observation.contacts
        )
        for tick in bench.ticks
    }
    assert touch.force_n[0] == pytest.approx(pulls_n[told.contacts_at_s], abs=0.01)
    assert touch.force_n[0] > 0.9 * max(pulls_n.values()) > 20
    assert told.contacts_at_s < result.ended_s
    np.testing.assert_allclose(np.mean(touch.points_m, axis=0), (0.57, 0, 0.16), atol=0.02)


def struck():
    """The error of a load that is carried down onto a slab which the executor does not know of."""
    bench = Bench(CUBE, prop("slab", (0.5, 0.15, -1), (0.1, 0.1, 0.02)))
    bench.succeed(*pick(), carry((0.5, 0.15, 0.25)))
    step = bench.executor.step
    believed = {"slab": bench.session.opening[0].poses["slab"]}
    bench.executor.step = lambda seen: step(replace(seen, poses={**seen.poses, **believed}))
    bench.shift("slab", (0, 0, 1.1))
    return bench.run(carry((0.5, 0.15, 0.05)), safety={"kinematic_limits": {"max_speed": q(0.1, "m/s")}})[0].error


def test_a_collision_has_its_own_pair_first_and_then_all_else_that_presses():
    error = struck()
    touches = Explanation.of(error).contacts
    assert [touches[0].first, touches[0].second] == error.details["pair"]
    assert touches[0].pressing_n == pytest.approx(error.details["force_n"], abs=0.01)
    (load,) = (each for each in touches if each.first == "cube")
    assert (load.second, load.force_n[2] > 1) == ("slab", True)
    np.testing.assert_allclose(np.array(load.points_m)[:, 2], 0.12, atol=0.003)


def test_a_fault_in_the_explanation_leaves_the_failure_and_its_stop(monkeypatch):
    monkeypatch.setattr(contact_log, "_touch", None)
    error = struck()
    assert error.matches("SAFETY", "EXECUTION")
    assert "contacts" not in error.details


def test_a_timeout_has_contacts_only_if_it_came_under_contact():
    bench = Bench(CUBE)
    (free,) = bench.run(reach((0.4, 0.3, 0.3), contract={"timeout": q(0.2, "s")}))
    assert (free.error.code, Explanation.of(free.error).contacts) == (Code.TIMEOUT, ())

    pulled = pull(Bench(drawer('frictionloss="100"')))
    seconds = Explanation.of(pulled.error).contacts_at_s - pulled.started_s
    bench = Bench(drawer('frictionloss="100"'))
    run = bench.run
    bench.run = lambda *nodes: run(*nodes[:-1], nodes[-1] | {"contract": {"timeout": q(0.8 * seconds, "s")}})
    error = pull(bench).error
    assert (error.code, Explanation.of(error).contacts[0].second) == (Code.TIMEOUT, "drawer")
