"""A cancelled `run` stops the robot, however far it has come."""

import math
import threading
from contextlib import asynccontextmanager

import anyio
import pytest
from mcp import Client

from eisa.api.config import RunConfig
from eisa.mcp_server.main import open_run_manager
from eisa.mcp_server.runs import Request
from eisa.mcp_server.tools import create_server
from tests.executor.rig import graph, reach
from tests.mcp_server.test_mcp import call, over_stdio
from tests.server.test_process import SLOWLY, tool
from tests.transport.served import AWAY, PATIENCE_S

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


@pytest.fixture
def anyio_backend():
    return "asyncio"


def crawl():
    return graph(reach(AWAY, safety=SLOWLY)).to_wire(brief=True)


@asynccontextmanager
async def agent_and_desk(**options):
    with open_run_manager(RunConfig(scene="pick_place"), **options) as desk:
        async with Client(create_server(desk)) as agent:
            yield agent, desk


async def until(condition):
    with anyio.fail_after(PATIENCE_S):
        while not condition():
            await anyio.sleep(0.01)


async def cancel_when(condition, agent, name, arguments, **options):
    async with anyio.create_task_group() as group:
        group.start_soon(lambda: agent.call_tool(name, arguments, **options))
        await until(condition)
        group.cancel_scope.cancel()


async def test_over_the_wire_it_tells_its_progress_and_a_cancel_halts_the_robot():
    told = []

    async def on_progress(progress, total, message):
        told.append((progress, message))

    def moving():
        return [message for _, message in told].count("n0") >= 2

    async with over_stdio("--scene", "pick_place") as agent:
        (stop,) = (each.annotations for each in (await agent.list_tools()).tools if each.name == "stop")
        assert (stop.destructive_hint, stop.idempotent_hint) == (False, True)
        await cancel_when(moving, agent, "run", {"graph": crawl()}, progress_callback=on_progress)
        ended = await call(agent, "follow", wait_s=20)
    assert (ended["status"], ended["error"]["code"]) == ("failed", "CANCELLED.HALTED")
    assert [progress for progress, _ in told] == sorted({progress for progress, _ in told})


async def test_a_cancelled_follow_or_a_wait_that_runs_out_stops_nothing():
    async with agent_and_desk() as (agent, desk):
        start = tool(desk.client)
        assert (await call(agent, "run", graph=crawl(), wait_s=0.05))["status"] == "running"
        await cancel_when(lambda: math.dist(tool(desk.client), start) > 0.001, agent, "follow", {})
        await until(lambda: math.dist(tool(desk.client), start) > 0.004)
        assert (await call(agent, "follow", wait_s=0))["status"] == "running"


async def test_a_run_that_is_cancelled_while_it_awaits_approval_can_no_longer_be_approved(tmp_path):
    async with agent_and_desk(approvals=tmp_path) as (agent, _):
        await cancel_when(lambda: any(tmp_path.glob("*.json")), agent, "run", {"graph": crawl()})
        ended = await call(agent, "follow", wait_s=20)
        assert (ended["status"], ended["error"]["code"]) == ("refused", "CANCELLED.HALTED")
        assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("how", ["cancel", "stop"])
async def test_a_run_that_is_still_being_read_never_starts(monkeypatch, how):
    reading, released, read = threading.Event(), threading.Event(), Request.task
    monkeypatch.setattr(Request, "task", lambda request: (reading.set(), released.wait(PATIENCE_S), read(request))[-1])
    async with agent_and_desk() as (agent, _), anyio.create_task_group() as group:
        if how == "cancel":
            await cancel_when(reading.is_set, agent, "run", {"graph": crawl()})
        else:
            group.start_soon(agent.call_tool, "run", {"graph": crawl()})
            await until(reading.is_set)
            await call(agent, "stop")
        await anyio.sleep(0.2)
        released.set()
        await anyio.sleep(0.5)
        assert (await call(agent, "follow", wait_s=0))["error"]["message"] == "nothing has been run yet"
