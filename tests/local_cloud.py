"""The cloud from which Ray's autoscaler gets its nodes in tests: processes on this machine."""

from unittest.mock import patch

from ray._private.node import Node
from ray.autoscaler._private.fake_multi_node.node_provider import FakeMultiNodeProvider

from rayem.cluster.overrides import without_the_dashboard
from tests.servers import free_port


class Provider(FakeMultiNodeProvider):
    """Its nodes wait for neither of their agents, so they start on a busy machine too."""

    def create_node_with_resources_and_labels(self, *arguments, **options):
        with self.lock, without_the_dashboard(), patch("ray._private.node.Node", _node):
            return super().create_node_with_resources_and_labels(*arguments, **options)


def _node(settings, **options):
    settings.update(runtime_env_agent_port=free_port(), include_log_monitor=False)
    return Node(settings, **options)
