import socket

from rayem.cluster import silence
from tests.servers import free_port


def test_only_an_awaited_node_that_cannot_be_reached_is_named_and_only_once(monkeypatch, caplog):
    with socket.create_server(("127.0.0.1", 0)) as server:
        ports = {"127.0.0.1": server.getsockname()[1], "127.0.0.2": free_port()}
        ports["127.0.0.3"] = free_port()
        nodes = [
            {"Alive": True, "NodeManagerAddress": address, "NodeManagerPort": port}
            for address, port in ports.items()
        ]
        monkeypatch.setattr(silence.ray, "nodes", lambda: nodes)
        waiting = silence.Silence()
        waiting.explain(ports)
        assert not caplog.messages
        monkeypatch.setattr(silence, "PATIENCE", 0)
        for _ in range(2):
            waiting.explain(["127.0.0.1", "127.0.0.2"])
    [message] = caplog.messages
    assert message.startswith("Waiting for the node 127.0.0.2,")
