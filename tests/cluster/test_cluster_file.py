"""cluster.yaml, checked offline."""

import botocore.session
import pytest
import yaml
from botocore.validate import validate_parameters

from tests.servers import ROOT


@pytest.fixture
def config():
    return yaml.safe_load((ROOT / "cluster.yaml").read_text())


def check_request(operation, parameters):
    model = botocore.session.get_session().get_service_model("ec2").operation_model(operation)
    validate_parameters(parameters, model.input_shape)


def test_rays_schema_accepts_it(config):
    from ray.autoscaler._private.util import prepare_config, validate_config

    prepared = prepare_config(config)
    validate_config(prepared)
    assert prepared["available_node_types"].keys() == {"head", "cpu", "gpu"}


def test_the_head_is_on_demand_and_spot_workers_scale_from_zero(config):
    for name, node in config["available_node_types"].items():
        machine = node["node_config"]
        check_request("RunInstances", machine | {"MinCount": 1, "MaxCount": 1})
        assert machine["IamInstanceProfile"]
        assert ("InstanceMarketOptions" in machine) == (name != "head")
        assert node.get("min_workers", 0) == 0


def test_only_ssh_is_open(config):
    rules = config["provider"]["security_group"]["IpPermissions"]
    check_request("AuthorizeSecurityGroupIngress", {"IpPermissions": rules})
    assert [(rule["FromPort"], rule["ToPort"]) for rule in rules] == [(22, 22)]
    assert not any("0.0.0.0" in command for command in config["head_start_ray_commands"])
