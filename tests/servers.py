"""Real servers and commands for tests and benchmarks, on loopback. Each ends only what it began."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import requests

from rayem.cluster.session import PRIVATE, UNOBSERVED

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
PATIENCE = float(os.environ.get("RAYEM_TEST_PATIENCE", 150))  # seconds. A busy machine needs more.
SECRET = "secret-key-that-no-log-may-show"
# Outside the ranges that Ray's workers and outgoing connections take theirs from.
PORTS = iter(random.SystemRandom().sample(range(20_000, 32_000), 12_000))

HEAD = """
from ray._private.node import Node
from ray.scripts.scripts import main
from rayem.cluster.overrides import without_the_dashboard
Node.start_ray_client_server = lambda node: None
with without_the_dashboard():
    main()
"""
# `ray start --address` refuses to add a node to a cluster that is kept on loopback.
NODE = """
import signal
from ray._private import node, parameter
from rayem.cluster.overrides import without_the_dashboard
settings = parameter.RayParams(
    gcs_address="{address}", num_cpus=int(not {gpus}), num_gpus={gpus},
    object_store_memory=200_000_000, runtime_env_agent_port={port},
)
with without_the_dashboard():
    started = node.Node(settings, head=False)
print("Ray runtime started")
signal.pause()
"""


def free_port():
    """Never the same one twice, since a caller may bind it much later."""
    while True:
        port = next(PORTS)
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


def until(condition, seconds=None):
    deadline = time.monotonic() + (seconds or PATIENCE)
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def listening(port, host="127.0.0.1"):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def can_unshare():
    """Whether a process may get mounts and a network of its own."""
    trial = ["unshare", "-rmn", "true"]
    return shutil.which("unshare") and not subprocess.run(trial, capture_output=True).returncode


def family(process):
    with suppress(psutil.Error):
        return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    return []


def kill(process):
    for member in family(process) if process.poll() is None else ():
        with suppress(psutil.Error):
            member.kill()
    process.wait()


def actors(process, title):
    """The live actors below a process that we started: "Worker" or "Trainer"."""
    return running(process, f"ray::{title}Actor")


def running(process, program):
    """The processes below one that we started, whose program's name begins so."""
    found = []
    for member in family(process):
        with suppress(psutil.Error):
            if Path("".join(member.cmdline()[:1])).name.startswith(program):
                found.append(member)
    return found


class Command:
    """`rayem`, in the background."""

    def __init__(self, *arguments, env=None, prefix=()):
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [*prefix, sys.executable, "-m", "rayem", *map(str, arguments)],
            env=os.environ | (env or {}),
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        kill(self.process)
        self._log.close()

    @property
    def log(self):
        return os.pread(self._log.fileno(), 1 << 20, 0).decode()

    def until(self, condition):
        """Wait for something that must happen while the command is at work."""

        def met():
            assert self.process.poll() is None, f"it ended too soon:\n{self.log}"
            return condition()

        return until(met)

    @contextmanager
    def held(self):
        """Hold the driver still, so that a fault cannot come too late."""
        self.process.send_signal(signal.SIGSTOP)
        yield
        self.process.send_signal(signal.SIGCONT)

    def finish(self, status=0):
        assert self.process.wait(2 * PATIENCE) == status, self.log
        return self.log


def rayem(*arguments, status=0, **options):
    with Command(*arguments, **options) as command:
        return command.finish(status)


class Store:
    """MinIO, or moto's server where there is none."""

    def __init__(self, folder, host="127.0.0.1"):
        self.folder, self.minio = folder, shutil.which("minio")
        self.host, self.port = host, free_port()
        self.env = {
            "AWS_ENDPOINT_URL": f"http://{host}:{self.port}",
            "AWS_ACCESS_KEY_ID": "rayem-tests",
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def start(self):
        quiet = dict.fromkeys(["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"], "off")
        keys = {"MINIO_ROOT_USER": "rayem-tests", "MINIO_ROOT_PASSWORD": SECRET}
        command = [self.minio, "server", self.folder, "--address", f"{self.host}:{self.port}"]
        if not self.minio:
            command = [BIN / "moto_server", "-H", self.host, "-p", str(self.port)]
        self.process = background(command, os.environ | quiet | keys)
        until(lambda: listening(self.port, self.host))
        if self.minio:  # It listens before it can serve.
            health = f"{self.env['AWS_ENDPOINT_URL']}/minio/health/cluster"
            until(lambda: requests.get(health, timeout=60).ok)

    def stop(self):
        kill(self.process)


@contextmanager
def bucket_of_its_own(host="127.0.0.1"):
    """A running store with the bucket `archive`, for this process. No other's keys are set."""
    import boto3

    others = {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder, host)
        try:
            store.start()
            for name in others:
                del os.environ[name]
            os.environ.update(store.env)
            boto3.client("s3").create_bucket(Bucket="archive")
            yield store
        finally:
            store.stop()
            for name in store.env:
                os.environ.pop(name, None)
            os.environ.update(others)


class Cluster:
    """A head with no CPU for work, and nodes that come and go."""

    def __init__(self, env=None, *head, dashboard=False, port=None):
        self.home = Path(tempfile.mkdtemp(prefix="ray", dir="/tmp"))
        (self.home / "ray_bootstrap_config.yaml").write_text("{}")
        (self.home / "token").write_text(os.urandom(16).hex())
        port, self.dashboard = port or free_port(), free_port()
        self.address = f"127.0.0.1:{port}"
        self.env = PRIVATE | ({} if dashboard else UNOBSERVED) | (env or {}) | {
            "HOME": str(self.home),
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "RAY_TMPDIR": str(self.home),
            "RAY_AUTH_TOKEN_PATH": str(self.home / "token"),
            "RAY_worker_register_timeout_seconds": str(int(PATIENCE)),
            "RAY_health_check_initial_delay_ms": "0",
            # A killed node refuses each check at once. A slow one still has ten seconds for each.
            "RAY_health_check_period_ms": "200",
        }  # fmt: skip
        self.nodes = []
        ray = [BIN / "ray"] if dashboard else [sys.executable, "-c", HEAD]  # Jobs need the agent.
        self.head = self._start(
            *(*ray, "start", "--head", "--block", f"--port={port}"),
            *("--num-cpus=0", "--include-log-monitor=false"),
            *(f"--include-dashboard={dashboard}", f"--dashboard-port={self.dashboard}"),
            *("--min-worker-port=0", "--max-worker-port=0", "--object-store-memory=200000000"),
            f"--dashboard-agent-listen-port={free_port()}",
            f"--runtime-env-agent-port={free_port()}",  # so that Ray does not wait for this agent
            f"--ray-client-server-port={free_port()}",
            *head,
        )

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        for process in (*self.nodes, self.head):
            kill(process)
        shutil.rmtree(self.home, ignore_errors=True)

    def add_node(self, gpus=0, prefix=()):
        script = NODE.format(address=self.address, gpus=gpus, port=free_port())
        self.nodes.append(self._start(*prefix, sys.executable, "-c", script))
        return self.nodes[-1]

    def added_nodes(self):
        """How many nodes an autoscaler has running."""
        return len(running(self.head, "raylet")) - 1

    def remove_node(self, node):
        kill(node)
        self.nodes.remove(node)

    def _start(self, *command):
        log = self.home / f"start-{free_port()}.log"
        with log.open("w") as sink:
            process = background(command, os.environ | self.env | {"PYTHONUNBUFFERED": "1"}, sink)
        until(lambda: process.poll() is not None or "Ray runtime started" in log.read_text())
        assert process.poll() is None, log.read_text()
        return process


def autoscaled(folder, env=None):
    """Ray's real autoscaler, with nodes that are processes here. It starts from none."""
    head, port = "f" * 51 + "00000", free_port()
    provider = "tests.local_cloud.Provider"
    memory = {"object_store_memory": 200_000_000}
    config = {
        "cluster_name": "tests",
        "max_workers": 2,
        "idle_timeout_minutes": 0.05,
        "upscaling_speed": 10,
        "provider": {"type": "external", "module": provider, "head_node_id": head}
        | {"gcs_address": f"127.0.0.1:{port}"}
        | dict.fromkeys(["use_node_id_as_ip", "disable_node_updaters"], True)
        | dict.fromkeys(["disable_launch_config_check", "launch_multiple"], True),
        "head_node_type": "ray.head.default",
        "available_node_types": {
            "ray.head.default": {"resources": {"CPU": 0}, "node_config": {}, "max_workers": 0},
            "cpu": {"resources": {"CPU": 1} | memory, "node_config": {}, "max_workers": 2},
        },
    }
    config |= {name: {} for name in ("auth", "docker", "file_mounts")}
    lists = "initialization setup head_setup worker_setup head_start_ray worker_start_ray"
    config |= {f"{name}_commands": [] for name in lists.split()} | {"cluster_synced_files": []}
    (folder / "cluster.yaml").write_text(json.dumps(config))
    switches = ["RAY_FAKE_CLUSTER", "RAY_enable_autoscaler_v2", "AUTOSCALER_UPDATE_INTERVAL_S"]
    ids = dict.fromkeys(["RAY_CLOUD_INSTANCE_ID", "RAY_OVERRIDE_NODE_ID_FOR_TESTING"], head)
    ids["RAY_NODE_TYPE_NAME"] = config["head_node_type"]  # for a head that is up before it looks
    env = (env or {}) | dict.fromkeys(switches, "1") | ids
    env["PYTHONPATH"] = str(ROOT)  # for the provider
    cluster = Cluster(env, f"--autoscaling-config={folder / 'cluster.yaml'}", port=port)
    for name in ids:  # They are the head's alone, and no job's.
        del cluster.env[name]
    return cluster


def background(command, env, log=subprocess.DEVNULL):
    return subprocess.Popen(command, env=env, stdout=log, stderr=log, start_new_session=True)
