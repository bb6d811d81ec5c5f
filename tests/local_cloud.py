"""The cloud from which Ray's autoscaler gets its nodes in tests: processes on this machine."""

from ray.autoscaler._private.fake_multi_node.node_provider import FakeMultiNodeProvider

from rayem.cluster.overrides import without_cluster_services, without_the_dashboard


class Provider(FakeMultiNodeProvider):
    """Its nodes have neither of their agents, so they start on a busy machine too."""

    def create_node_with_resources_and_labels(self, *arguments, **options):
        with self.lock, without_the_dashboard(), without_cluster_services():
            return super().create_node_with_resources_and_labels(*arguments, **options)
