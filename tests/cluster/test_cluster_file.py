"""cluster.yaml through Ray's own start-up code against moto, and the files in deploy/."""

import os
import re

import boto3
import botocore.session
import pytest
import yaml
from botocore.validate import validate_parameters

from tests.servers import ROOT

WORKER_GIB, OBJECT_STORE, KILL_AT = 2, 0.3, 0.95  # the last two are Ray's shares of the memory
MANUAL = (ROOT / "docs/cloud.md").read_text()


@pytest.fixture
def config():
    return yaml.safe_load((ROOT / "cluster.yaml").read_text())


@pytest.fixture
def ec2(monkeypatch, tmp_path):
    from moto import mock_aws

    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("HOME", str(tmp_path))  # Ray writes an SSH key there
    with mock_aws():
        for name in ("rayem-head", "rayem-worker"):
            boto3.client("iam").create_instance_profile(InstanceProfileName=name)
        yield boto3.client("ec2", region_name="us-east-1")


@pytest.mark.slow
@pytest.mark.parametrize("ssh_from", ["203.0.113.7/32", "0.0.0.0/0"])
def test_ray_starts_every_type_of_node_under_the_manuals_ssh_rule(config, ec2, ssh_from):
    from ray.autoscaler._private.aws.node_provider import AWSNodeProvider
    from ray.autoscaler._private.commands import _bootstrap_config

    if ssh_from != "0.0.0.0/0":  # the user has followed the manual
        name = re.search(r"create-security-group --group-name (\S+)", MANUAL)[1]
        ec2.create_security_group(GroupName=name, Description=name)
        assert f"--group-name {name} --protocol tcp --port 22 --cidr {ssh_from}" in MANUAL
        assert f"--group-name {name} --protocol all --source-group {name}" in MANUAL
        ssh = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": ssh_from}
        for rule in (ssh, {"SourceSecurityGroupName": name}):
            ec2.authorize_security_group_ingress(GroupName=name, **rule)
    ready = _bootstrap_config(config, no_config_cache=True)
    provider = AWSNodeProvider(ready["provider"], ready["cluster_name"])
    for node in ready["available_node_types"].values():
        provider.create_node(node["node_config"], {}, 1)
    machines = [found["Instances"][0] for found in ec2.describe_instances()["Reservations"]]
    assert len(machines) == 3
    [id] = {group["GroupId"] for machine in machines for group in machine["SecurityGroups"]}
    rules = ec2.describe_security_groups(GroupIds=[id])["SecurityGroups"][0]["IpPermissions"]
    open_to = [(rule.get("FromPort"), to["CidrIp"]) for rule in rules for to in rule["IpRanges"]]
    assert open_to == [(22, ssh_from)]
    assert not any("0.0.0.0" in command for command in config["head_start_ray_commands"])


def test_the_head_is_on_demand_and_spot_workers_scale_from_zero(config):
    run = botocore.session.get_session().get_service_model("ec2").operation_model("RunInstances")
    assert config["available_node_types"].keys() == {"head", "cpu", "gpu"}
    for name, node in config["available_node_types"].items():
        machine = node["node_config"]
        validate_parameters(machine | {"MinCount": 1, "MaxCount": 1}, run.input_shape)
        assert machine["IamInstanceProfile"]
        assert ("InstanceMarketOptions" in machine) == (name != "head")
        assert node.get("min_workers", 0) == 0
    assert "create-service-linked-role --aws-service-name spot.amazonaws.com" in MANUAL


@pytest.mark.slow
def test_workers_have_memory_to_spare(config, ec2):
    node = config["available_node_types"]["cpu"]
    found = ec2.describe_instance_types(InstanceTypes=[node["node_config"]["InstanceType"]])
    gib = found["InstanceTypes"][0]["MemoryInfo"]["SizeInMiB"] / 1024
    pod = kuberay()["workerGroupSpecs"][0]["template"]["spec"]["containers"][0]["resources"]
    pod_gib = int(pod["limits"]["memory"].removesuffix("Gi"))
    for each in (gib / node["resources"]["CPU"], pod_gib / int(pod["limits"]["cpu"])):
        assert each * (KILL_AT - OBJECT_STORE) > WORKER_GIB


def test_kuberay_is_asked_for_a_token():
    assert kuberay()["authOptions"] == {"mode": "token"}


@pytest.mark.parametrize("file", ["cluster.yaml", "deploy/Dockerfile"])
def test_nodes_install_what_the_job_files_offer(file):
    commands = re.sub(r"#.*", "", (ROOT / file).read_text())
    for needed in ("[spacy]", "spacy download en_core_web_sm", "cupy-cuda", " gcc"):
        assert needed in commands


def kuberay():
    return yaml.safe_load((ROOT / "deploy/rayjob.yaml").read_text())["spec"]["rayClusterSpec"]
