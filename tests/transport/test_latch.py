"""An emergency stop lasts until it is reset, whatever becomes of the process."""

import pytest
from typer.testing import CliRunner

import eisa
from eisa.api.config import RunConfig
from eisa.cli import app
from eisa.mcp_server.main import open_run_manager
from eisa.transport import Client
from eisa.transport.stop_records import PREFIX, recorded_stops
from tests.api import runs
from tests.executor.rig import node, wait
from tests.transport.mock_robot import REAL
from tests.transport.served import TOKEN, Rig, alone, code_of, outcome, process

pytestmark = pytest.mark.slow

EMERGENCY_HALT = node("HALT", {"stop_mode": "emergency"})


def may_move(plane):
    plane.submit(work := alone(wait(0.02)))
    error = outcome(plane, work).error
    assert error is None or error.code == "HARDWARE.EMERGENCY_STOP"
    return error is None


def starts_free(**options):
    with Rig(**{"share_stops": True, **options}).runtime as plane:
        return may_move(plane)


def stop(**options):
    with Rig(**{"share_stops": True, **options}).runtime as plane:
        plane.emergency_stop()


def reset(*arguments):
    return CliRunner().invoke(app, ["reset", *map(str, arguments)])


def test_it_survives_a_kill_on_any_port_scene_and_state_until_a_reset(state_home, tmp_path, monkeypatch):
    with process(state_home) as (server, url), Client(url, TOKEN) as client:
        client.emergency_stop()
        server.kill()

    with process(state_home, "--scene", "open_drawer", "--state", tmp_path / "state") as (server, url):
        with Client(url, TOKEN) as client:
            assert not may_move(client)
            monkeypatch.setenv("EISA_TOKEN", TOKEN)
            assert reset("--executor", url).exit_code == 0
            assert may_move(client)
        server.kill()
        assert f"eisa reset --executor {url}" in server.stderr.read()
    assert starts_free()


def test_a_stop_that_the_executor_latches_is_on_the_disk_before_anyone_hears_of_it(state_home):
    with Rig(share_stops=True).runtime as plane:
        plane.submit(halt := alone(EMERGENCY_HALT))
        outcome(plane, halt)
        assert [each.robot for each in recorded_stops(state_home / "eisa").values()] == ["panda"]
    assert not starts_free()


def test_it_is_for_that_robot_and_not_for_another_or_its_real_twin():
    stop()
    assert starts_free(robot="ur5e") and starts_free(driver=REAL)
    assert eisa.run(runs.graph(runs.wait("a")), scene="pick_place").status == "succeeded"


def test_it_goes_with_the_state_file_to_another_home(tmp_path, monkeypatch):
    stop(state=(state := tmp_path / "volume" / "state"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "home"))
    assert not starts_free(state=state)
    assert reset("--state", state).exit_code == 0
    assert starts_free(state=state)


def test_a_reset_elsewhere_does_not_clear_the_stop_of_a_server_that_still_runs():
    with Rig(share_stops=True).runtime as first:
        first.emergency_stop()
        with Rig(share_stops=True).runtime as second:
            assert not may_move(second)
            second.reset()
            assert may_move(second)
    assert not starts_free()


def test_a_local_reset_leaves_the_stop_of_a_running_process_and_says_what_to_do(state_home):
    stop()
    with Rig(share_stops=True).runtime as plane:
        records = recorded_stops(state_home / "eisa")
        refused = reset()
        assert refused.exit_code == 2 and "--executor" in refused.output
        assert recorded_stops(state_home / "eisa") == records and not may_move(plane)
    assert reset().exit_code == 0 and starts_free()


def test_each_acknowledged_stop_is_on_the_disk_though_its_record_was_deleted(state_home, tmp_path):
    folders = state_home / "eisa", tmp_path / "volume"
    with Rig(share_stops=True, state=folders[1] / "state").runtime as plane:
        plane.emergency_stop()
        for emptied in ([], folders[:1], folders):
            for file in [file for folder in emptied for file in recorded_stops(folder)]:
                file.unlink()
            plane.emergency_stop()
            assert [len(recorded_stops(folder)) for folder in folders] == [1, 1]
        plane.reset()
        assert not any(map(recorded_stops, folders))


def test_an_agent_cannot_clear_it_by_starting_again():
    for stopped in (False, True):
        with open_run_manager(RunConfig(scene="pick_place")) as desk:
            assert may_move(desk.client.robot) != stopped
            desk.client.robot.emergency_stop()
    assert "cleared: the simulated panda was stopped at" in reset().output
    with open_run_manager(RunConfig(scene="pick_place")) as desk:
        assert may_move(desk.client.robot)


def test_a_real_robot_stays_stopped_from_one_run_to_the_next_and_when_it_is_served():
    def run(step):
        return eisa.run(runs.graph({"node_id": "a", **step}), scene="pick_place", driver=REAL)

    run(EMERGENCY_HALT)
    refused = run(wait(0.02))
    assert (refused.status, refused.error.code) == ("refused", "HARDWARE.EMERGENCY_STOP")
    assert "eisa reset" in refused.error.message
    assert not starts_free(driver=REAL, share_stops=False)
    assert reset("panda").exit_code == 0
    assert run(wait(0.02)).status == "succeeded"


def test_one_robot_is_reset_at_a_time():
    stop()
    stop(robot="ur5e")
    for arguments in ((), ("pand",)):
        assert (refused := reset(*arguments)).exit_code == 2 and "panda, ur5e" in refused.output
    assert reset("ur5e").exit_code == 0
    assert starts_free(robot="ur5e") and not starts_free()


def test_a_damaged_record_stops_any_robot(state_home):
    (state_home / "eisa").mkdir(parents=True)
    (state_home / "eisa" / f"{PREFIX}x.json").write_text('{"robot": "ur')
    assert not starts_free()
    assert "cannot be read" in reset().output and starts_free()


def test_a_stop_that_cannot_be_recorded_still_stops_and_says_so(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "file"))
    with Rig(share_stops=True).runtime as plane:
        assert code_of(plane.emergency_stop) == "INTERNAL.UNAVAILABLE"
        assert not may_move(plane)
