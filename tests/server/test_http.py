import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from eisa.model import assemble
from eisa.server import app, streams, submissions
from eisa.server.rate_limits import Slots
from eisa.server.view import View
from eisa.transport.submission import MOST_UNDECIDED
from tests.executor.rig import graph, node, q, reach, wait
from tests.transport.served import AWAY, FOREVER_S, TOKEN, Rig, alone, code_of, hosted, outcome, running, until


@pytest.fixture(scope="module")
def server():
    rig = Rig()
    view = View(assemble(rig.session.scene, rig.session.assembly.robot), rig.session.supervisor.observe)
    with rig.runtime, hosted(rig.runtime, view) as clients:
        yield clients


@pytest.fixture
def http(server):
    return server[0]


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


def post(http, instruction):
    return http.post("/v1/instructions", json=instruction.to_wire(brief=True))


def test_every_route_needs_the_token(http):
    paths = http.get("/openapi.json").json()["paths"]
    routes = [(method, path.format(instruction_id=uuid4(), file="a")) for path in paths for method in paths[path]]
    routes += [("GET", path) for path in ("/openapi.json", "/v1/eisa/view/scene", "/v1/eisa/view/frame", "/none")]
    assert len(routes) == 21
    for method, path in routes:
        for given in (b"", b"Bearer", b"Bearer \xe9", f"Bearer {TOKEN}x", f"Basic {TOKEN}"):
            response = http.request(method, path, headers={"Authorization": given}, params={"token": TOKEN})
            assert refusal(response) == (401, "INVALID.UNAUTHORIZED")


@pytest.mark.parametrize("host", ["robot.example", "127.0.0.1.example", "localhost:80.example"])
def test_only_a_loopback_name_is_answered(http, host):
    for path in ("/v1/profile", "/view"):
        assert refusal(http.get(path, headers={"Host": host})) == (400, "INVALID.REQUEST")


def test_the_statuses_of_a_submission(http):
    work = alone(wait(0.02))
    assert [post(http, work).status_code for _ in range(2)] == [202, 202]
    assert refusal(post(http, work.model_copy(update={"priority": 1}))) == (409, "INVALID.IDEMPOTENCY_CONFLICT")
    rejected = post(http, alone(wait(1, required_features=["org.example/flight"])))
    assert refusal(rejected) == (422, "UNSUPPORTED.FEATURE")
    assert rejected.json()["handles"][0]["state"] == "REJECTED"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (b"", (400, "INVALID.SYNTAX")),
        (b'"\xff"', (400, "INVALID.SYNTAX")),
        (b'{"a": 1, "a": 2}', (400, "INVALID.SYNTAX")),
        (b"NaN", (422, "INVALID.SCHEMA")),
        (b"1e999", (422, "INVALID.SCHEMA")),
        (b'"\\ud800"', (422, "INVALID.SCHEMA")),
        (b'{"\\ud800": 1}', (422, "INVALID.SCHEMA")),
        (b'{"\\ud800": 1, "\\ud800": 2}', (400, "INVALID.SYNTAX")),
        (b"[" * 200 + b"]" * 200, (413, "INVALID.TOO_LARGE")),
        (b"[" * 50_000 + b"]" * 50_000, (413, "INVALID.TOO_LARGE")),
        (b"9" * 5000, (413, "INVALID.TOO_LARGE")),
        (b'"' + b"x" * 2**22 + b'"', (413, "INVALID.TOO_LARGE")),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_body_is_refused_as_a_bad_file_is(http, value, expected):
    body = json.dumps(alone(wait(1, metadata={"x": "?"})).to_wire(brief=True)).encode().replace(b'"?"', value)
    assert refusal(http.post("/v1/instructions", content=body)) == expected
    assert refusal(http.post("/v1/instructions", content=iter([body]))) == expected  # with no declared length


def test_other_faults_carry_a_code(http):
    wrong_unit = {**alone(wait(1)).to_wire(brief=True), "parameters": {"duration": q(1, "kg")}}
    assert refusal(http.post("/v1/instructions", json=wrong_unit)) == (422, "INVALID.UNIT")
    assert refusal(http.post("/v1/plans", json=[])) == (422, "INVALID.SCHEMA")
    assert refusal(http.get(f"/v1/instructions/{uuid4()}/events")) == (404, "REFERENCE.UNKNOWN_INSTRUCTION")
    assert refusal(http.get("/v1/instructions/7")) == (422, "INVALID.SCHEMA")
    assert refusal(http.get("/v2")) == (404, "INVALID.REQUEST")
    assert refusal(http.delete("/v1/profile")) == (405, "INVALID.REQUEST")


def test_a_stream_starts_where_it_is_asked_to(server):
    http, client = server
    client.submit(work := alone(wait(0.02)))
    everything = [str(event.sequence) for event in client.subscribe(work.instruction_id)]

    def sequences(start, headers=None):
        path = f"/v1/instructions/{work.instruction_id}/events?from_sequence={start}"
        return re.findall(r"^id: (\d+)$", http.get(path, headers=headers).text, re.MULTILINE)

    assert sequences(0) == everything == [str(n) for n in range(len(everything))]
    assert sequences(2) == sequences(0, {"Last-Event-ID": "1"}) == everything[2:]
    assert sequences(10**30) == list(client.subscribe(work.instruction_id, 99)) == []


def test_the_openapi_document_is_whole(http):
    response = http.get("/openapi.json")
    named = set(re.findall(r'"#/components/schemas/([^"]+)"', response.text))
    assert (
        {"ActionGraph", "Instruction", "Receipt", "Refusal"} <= named <= set(response.json()["components"]["schemas"])
    )


def test_the_view_holds_no_data_and_its_frames_fit_its_scene(http):
    page = http.get("/view", headers={"Authorization": ""})
    assert page.status_code == 200 and TOKEN not in page.text and "pick_place" not in page.text
    scene, frame = (http.get(f"/v1/eisa/view/{what}").json() for what in ("scene", "frame"))
    assert (len(frame["poses"]), len(frame["tools"])) == (7 * scene["bodies"], 3 * scene["tools"])


def test_every_stop_passes_full_queues_and_a_rehearsal(rig):
    with hosted(rig.runtime) as (http, client), ThreadPoolExecutor(2 * MOST_UNDECIDED) as pool:
        first, second = (running(client, alone(wait(FOREVER_S))) for _ in range(2))
        with rig.worker_held():
            waiting = [alone(wait(0.02)) for _ in range(MOST_UNDECIDED)]
            receipts = [pool.submit(client.submit, each) for each in waiting]
            until(lambda: all(http.get(f"/v1/instructions/{each.instruction_id}").is_success for each in waiting))
            assert refusal(post(http, alone(wait(1)))) == (429, "PRECONDITION.QUEUE_FULL")

            client.cancel(first.instruction_id)
            assert outcome(client, first).error.code == "CANCELLED.BY_CLIENT"
            assert client.submit(graph(node("HALT", {"scope": "plan", "target": second.plan_id}))).error is None
            assert outcome(client, second).error.code == "CANCELLED.HALTED"
            client.emergency_stop()
            assert rig.session.supervisor.fault.code == "HARDWARE.EMERGENCY_STOP"
            client.reset()
        assert {len(each.result().handles) for each in receipts} == {1}


def test_an_emergency_stop_lasts_until_the_reset(rig):
    with hosted(rig.runtime) as (_, client):
        client.emergency_stop()
        client.submit(move := alone(reach(AWAY)))
        assert outcome(client, move).error.code == "HARDWARE.EMERGENCY_STOP"
        client.reset()
        client.submit(move := alone(reach(AWAY)))
        assert outcome(client, move).state == "SUCCEEDED"


def test_subscribers_are_bounded_and_one_that_leaves_frees_its_place(rig, monkeypatch):
    monkeypatch.setattr(app, "MOST_SUBSCRIBERS", 1)
    with hosted(rig.runtime) as (http, client):
        work = running(client, alone(wait(FOREVER_S)))
        next(stream := client.subscribe(work.instruction_id))
        assert code_of(outcome, client, work) == "PRECONDITION.QUEUE_FULL"
        stream.close()
        until(lambda: not rig.runtime.journal._watchers)
        client.cancel(work.instruction_id)
        until(lambda: http.get(f"/v1/instructions/{work.instruction_id}/events").is_success)


def test_a_subscriber_that_does_not_read_is_dropped(rig, monkeypatch):
    monkeypatch.setattr(streams, "SEND_TIMEOUT_S", 0.01)
    work, sent = running(rig.runtime, alone(wait(FOREVER_S))), []

    async def send(message):
        sent.append(message["type"])
        if "body" in message:
            await asyncio.Event().wait()

    stream = streams.EventStream(streams.frames(rig.runtime.journal, work.instruction_id, 0), Slots(1, ""))
    asyncio.run(stream({"type": "http"}, asyncio.Event().wait, send))
    assert sent[-1] == "http.response.body" and not rig.runtime.journal._watchers


def test_a_body_that_never_ends_is_refused(rig, monkeypatch):
    monkeypatch.setattr(submissions, "BODY_TIMEOUT_S", 0.01)

    def deaf(inner):
        async def outer(scope, receive, send):
            await inner(scope, asyncio.Event().wait, send)

        return outer

    with hosted(rig.runtime, wrap=deaf) as (http, _):
        assert refusal(post(http, alone(wait(1)))) == (408, "INVALID.REQUEST")
