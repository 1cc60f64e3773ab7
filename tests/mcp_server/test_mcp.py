"""`eisa mcp`, through the protocol's own client."""

import json
import math
import os
import signal
import subprocess
from contextlib import asynccontextmanager

import anyio
import pytest
from mcp import Client, StdioServerParameters

from eisa import transport
from eisa.api.config import RunConfig
from eisa.mcp_server.approvals import Approvals
from eisa.mcp_server.main import open_run_manager
from eisa.mcp_server.tools import create_server
from tests.api.runs import program
from tests.executor.rig import graph, q, reach
from tests.server.test_process import SLOWLY, tool
from tests.transport.served import AWAY, EISA, TOKEN, process, until

pytestmark = [pytest.mark.anyio, pytest.mark.slow]
CRAWL = graph(reach(AWAY, safety=SLOWLY)).to_wire(brief=True)


@pytest.fixture
def anyio_backend():
    return "asyncio"


def over_stdio(*arguments, **environment):
    environment |= {name: os.environ[name] for name in ("XDG_STATE_HOME", "PYTHONPATH") if name in os.environ}
    return Client(StdioServerParameters(command=str(EISA), args=["mcp", *map(str, arguments)], env=environment))


@asynccontextmanager
async def in_process(**options):
    with open_run_manager(RunConfig(scene="pick_place"), speed=math.inf, **options) as desk:
        async with Client(create_server(desk)) as agent:
            yield agent


async def call(agent, name, **arguments):
    text = (await agent.call_tool(name, arguments)).content[0].text
    return json.loads(text[text.index("{") :])


async def test_an_agent_looks_checks_and_acts_in_one_world():
    async with over_stdio("--scene", "pick_place", "--speed", "max") as agent:
        assert {each.name for each in (await agent.list_tools()).tools} == {
            "discover",
            "look",
            "check",
            "run",
            "follow",
            "stop",
        }
        assert (await call(agent, "discover"))["permissions"]["max_speed"] == 0.25
        assert (await agent.call_tool("look", {})).content[1].mime_type == "image/png"
        checked = await call(agent, "check", sentence="put the cube on the plate")
        assert checked["steps"] == ["pick cube", "place cube on plate", "final check"]
        assert (await call(agent, "run", sentence="pick up the cube"))["status"] == "succeeded"
        placed = await call(agent, "run", sentence="put it on the plate")
        assert placed["status"] == "succeeded" and placed["evidence"][0]["claim"] == "on(cube, plate)"
        things = {each["id"]: each for each in (await call(agent, "look", picture=False))["entities"]}
        assert things["cube"]["on"] == "plate"


async def test_a_refusal_reaches_it_with_code_and_reason(tmp_path):
    (file := tmp_path / "principals.yaml").write_text(
        "principals: [{name: helper, protected: [plate], max_speed: 0.2}]"
    )
    fast = graph(reach(AWAY), safety={"kinematic_limits": {"max_speed": q(0.5, "m/s")}}).to_wire(brief=True)
    async with in_process(principals=file) as agent:
        for request, code, why in (
            ({"sentence": "put the cube on the plate"}, "PRECONDITION.FORBIDDEN", "'plate'"),
            ({"program": program()}, "PRECONDITION.FORBIDDEN", "'plate'"),
            ({"graph": fast}, "INVALID.RELAXED_CONSTRAINT", "0.2 m/s"),
            ({"sentence": "smash the cube"}, "SAFETY.HARMFUL", "damage"),
            ({"sentence": "put the pear on the table"}, "REFERENCE.UNKNOWN_NAME", "pear"),
            ({"program": {"program_id": "x"}}, "INVALID.SCHEMA", "'program' is missing"),
            ({"graph": {"id": "x", "embodiment": {"component": "robot.yaml"}}}, "INVALID.SCHEMA", "a graph has nodes"),
            ({}, "INVALID.SCHEMA", "exactly one"),
        ):
            error = (await call(agent, "run", **request))["error"]
            assert error["code"] == code and why in error["message"], request


async def test_a_refusal_spares_it_the_pose_that_is_for_drawing():
    async with in_process() as agent:
        error = (await call(agent, "run", graph=graph(reach((3, 0, 1))).to_wire(brief=True)))["error"]
        assert "shortfall_m" in error["details"] and "rejected_pose" not in error["details"]


async def test_it_follows_and_stops_and_cannot_clear_an_emergency_stop():
    endless = graph({"opcode": "WAIT", "parameters": {"duration": q(1e6, "s")}, "contract": {"timeout": q(2e6, "s")}})
    async with in_process() as agent:
        assert (await call(agent, "run", graph=endless.to_wire(brief=True), wait_s=0.3))["status"] == "running"
        assert "has not ended" in (await call(agent, "run", sentence="pick up the cube"))["error"]["message"]
        await call(agent, "stop", emergency=True)
        assert (await call(agent, "follow"))["status"] == "failed"
        assert (await call(agent, "run", sentence="pick up the cube"))["error"]["code"] == "HARDWARE.EMERGENCY_STOP"


async def test_a_plan_waits_for_a_persons_yes_which_is_for_that_plan_alone(tmp_path):
    async def answer(word):
        while (await call(agent, "follow", wait_s=0.05))["status"] != "awaiting_approval" or not any(
            tmp_path.glob("*.json")
        ):
            pass
        return (await anyio.run_process([EISA, "approve", tmp_path], input=word)).stderr.decode()

    async with in_process(approvals=tmp_path) as agent:
        for word, status in ((b"n\n", "refused"), (b"y\n", "succeeded")):
            await call(agent, "run", sentence="pick up the cube", wait_s=0)
            assert "call0.grasp  GRASP" in await answer(word)
            assert (await call(agent, "follow"))["status"] == status
        assert (await call(agent, "run", sentence="pick up the cube", wait_s=1))["status"] == "awaiting_approval"
        await call(agent, "stop")
        assert (await call(agent, "follow"))["status"] == "refused" and not any(tmp_path.iterdir())


@pytest.mark.parametrize("killed", [False, True])
async def test_a_served_robot_stops_when_its_agent_goes(tmp_path, killed):
    with process(tmp_path) as (_, url), transport.Client(url, TOKEN) as owner:
        start = tool(owner)
        async with over_stdio("--executor", url, EISA_TOKEN=TOKEN) as agent:
            await call(agent, "run", graph=CRAWL, wait_s=0)
            until(lambda: math.dist(tool(owner), start) > 0.002)
            if killed:
                found = subprocess.run(
                    ["pgrep", "-P", str(os.getpid()), "-f", f"mcp --executor {url}"], capture_output=True
                )
                os.kill(int(found.stdout), signal.SIGKILL)
                await anyio.sleep(3)  # any client's request would feed the watchdog
        stopped = tool(owner)
        await anyio.sleep(0.6)
        assert math.dist(tool(owner), stopped) < 0.0005


async def test_the_check_that_ends_an_approved_graph_needs_no_second_yes(tmp_path):
    approvals = Approvals(tmp_path)
    async with in_process(approvals=tmp_path) as agent:
        await call(agent, "run", graph=graph(reach(AWAY)).to_wire(brief=True), wait_s=0)
        until(approvals.waiting)
        approvals.answer(approvals.waiting()[0], yes=True)
        ended = await call(agent, "follow", wait_s=20)
    assert (ended["status"], ended["steps"]) == ("succeeded", ["n0", "final check"])
