from uuid import uuid4

import pytest

from eisa.isa.errors import InputError
from eisa.server import listen
from eisa.transport import Client
from tests.executor.rig import graph, wait
from tests.transport.served import FOREVER_S, TOKEN, alone, code_of, hosted, outcome, running, until


def test_the_client_says_what_the_runtime_says(rig):
    plane, plan = rig.runtime, graph(wait(0.02, node_id="a\u2028\x85b"), wait(0.02))
    with hosted(plane) as (_, client):
        assert client.discover().digest() == plane.discover().digest()
        assert client.world().manifest.digest() == plane.world().manifest.digest()
        client.submit(plan)
        for each in plan.nodes:
            assert list(client.subscribe(each.instruction_id)) == list(plane.subscribe(each.instruction_id))
        assert client.submit(plan) == plane.submit(plan)
        assert code_of(client.subscribe, uuid4()) == "REFERENCE.UNKNOWN_INSTRUCTION"

        work = running(client, alone(wait(FOREVER_S)))
        for operation, state in ((client.pause, "PAUSED"), (client.resume, "RUNNING"), (client.cancel, "CANCELLED")):
            operation(work.instruction_id)
            until(lambda state=state: client.inspect(work.instruction_id).state == state)


def test_dropped_replies_and_streams_are_taken_up_again(rig):
    drops = []

    def flaky(app):
        async def outer(scope, receive, send):
            async def dropping(message):
                if scope["method"] == "POST" and not drops and "body" in message:
                    drops.append("receipt")
                    raise OSError
                if message.get("more_body") and b"id: " in message["body"]:
                    first, _, rest = message["body"].partition(b"\n\n")
                    await send({**message, "body": first + b"\n\n" + rest[:30]})
                    drops.append("stream")
                    raise OSError
                await send(message)

            await app(scope, receive, dropping)

        return outer

    with hosted(rig.runtime, wrap=flaky) as (_, client):
        client.discover()
        client.submit(work := alone(wait(0.02)))
        events = list(client.subscribe(work.instruction_id))
    assert events == list(rig.runtime.subscribe(work.instruction_id))
    assert drops[:3] == ["receipt", "stream", "stream"]


def test_loopback_needs_no_proxy_and_the_token_comes_from_the_environment(rig, monkeypatch):
    with listen(0) as closed:
        nobody = f"http://127.0.0.1:{closed.getsockname()[1]}"
    for name, value in {"http_proxy": nobody, "all_proxy": nobody, "no_proxy": "", "EISA_TOKEN": TOKEN}.items():
        monkeypatch.setenv(name, value)
    with hosted(rig.runtime) as (_, served), Client(served.url) as client, Client(served.url, "wrong") as stranger:
        client.submit(work := alone(wait(0.02)))
        assert outcome(client, work).state == "SUCCEEDED"
        assert code_of(stranger.discover) == "INVALID.UNAUTHORIZED"
    with Client(served.url) as late:
        assert code_of(late.discover) == "INTERNAL.UNREACHABLE"


@pytest.mark.parametrize(
    "url", ["", "localhost:1", "ftp://localhost", "http://u:secret@localhost", "http://[x]", "http://localhost:99999"]
)
def test_a_bad_address_is_bad_input(url):
    with pytest.raises(InputError, match="address looks like"):
        Client(url)


def test_a_bad_token_is_not_shown():
    with pytest.raises(InputError) as raised:
        Client("http://localhost", "sec\nret")
    assert "sec" not in str(raised.value)
