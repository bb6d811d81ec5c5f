"""What goes over the wire to a bucket, seen through a proxy in front of the store."""

import json
import os
import subprocess
import sys
from copy import copy
from http.client import HTTPConnection
from unittest.mock import Mock

import boto3
import pytest
from botocore.exceptions import ClientError
from urllib3.exceptions import SSLError

from rayem.core.errors import RayemError, UsageError
from rayem.storage import s3_client
from rayem.storage.location import locate
from tests.http_server import serving
from tests.servers import SECRET


@pytest.fixture
def watch(store, bucket):
    """Runs code with `folder` set, in a process with clients of its own. Returns its requests."""

    def run(code, uri=bucket, refuse=lambda request: None, **env):
        seen = []

        def forward(request):
            seen.append(copy(request))  # one handler serves a whole connection
            if code := refuse(request):
                error = f"<Error><Code>{code}</Code></Error>".encode()
                return 403, None, b"" if request.command == "HEAD" else error
            connection = HTTPConnection("127.0.0.1", store.port)
            connection.request(request.command, request.path, request.body, dict(request.headers))
            reply = connection.getresponse()
            return reply.status, dict(reply.headers), reply.read()

        program = f"from rayem.storage.location import *\nfolder = locate({uri!r})\n{code}"
        with serving(forward) as url:
            env = os.environ | {"AWS_ENDPOINT_URL": url} | env
            env = {name: value for name, value in env.items() if value is not None}
            subprocess.run([sys.executable, "-c", program], env=env, check=True, timeout=60)
        return seen

    return run


NO_KEYS = {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None, "HOME": os.devnull}


def test_a_large_object_takes_a_few_requests_of_the_same_client(watch, bucket):
    (locate(bucket) / "large").write(bytes(range(256)) * (9 << 12))
    seen = watch("assert (folder / 'large').open().read() == bytes(range(256)) * (9 << 12)")
    assert len(seen) <= 4
    assert all(request.headers["User-Agent"].startswith("Boto3") for request in seen)


def test_a_range_and_a_stamped_write_take_one_request_each(watch):
    code = """
file = folder / 'a'
assert file.write_stamped(b'0123') == next(folder.walk()).stamp
spans = (1, 3), (2, 9), (4, 9), (1, 1)
assert [file.read_range(*span) for span in spans] == [b'12', b'23', b'', b'']
"""
    assert [request.command for request in watch(code)] == ["PUT"] + ["GET"] * 4


def test_an_empty_object_and_one_that_changes_while_it_is_read(bucket):
    file = locate(bucket) / "file"
    file.write(b"")
    assert file.open().read() == b""
    file.write(b"a" * (9 << 20))
    with file.open() as stream:
        assert stream.read(1) == b"a"
        file.write(b"b" * (9 << 20))
        with pytest.raises(RayemError, match="changed while it was being read"):
            stream.read()


@pytest.mark.parametrize("batches", [True, False])
def test_deletes_go_in_one_request_where_the_store_can(watch, bucket, batches):
    names = ["a", "b & <c>", "d/e", "kept"]
    for name in names:
        (locate(bucket) / name).write(b"")
    seen = watch(
        f"folder.delete_all({names[:3]})",
        refuse=lambda request: not batches and request.command == "POST" and "NotImplemented",
    )
    assert [request.command for request in seen] == ["POST"] + ["DELETE"] * 3 * (not batches)
    assert [entry.name for entry in locate(bucket).walk()] == ["kept"]


def test_a_public_bucket_is_read_without_keys(watch):
    s3 = boto3.client("s3")
    s3.create_bucket(Bucket="public")
    s3.put_object(Bucket="public", Key="a.txt", Body=b"news")
    allowed = {"Effect": "Allow", "Principal": "*", "Action": ["s3:GetObject", "s3:ListBucket"]}
    allowed["Resource"] = ["arn:aws:s3:::public", "arn:aws:s3:::public/*"]
    policy = {"Version": "2012-10-17", "Statement": [allowed]}
    s3.put_bucket_policy(Bucket="public", Policy=json.dumps(policy))
    code = "assert [locate(e.uri).open().read() for e in find(folder)] == [b'news']"
    seen = watch(code, "s3://anonymous@public", **NO_KEYS)
    assert not any("Authorization" in request.headers for request in seen)


def test_a_requester_pays_bucket_is_told_so_in_every_request(watch, bucket):
    (locate(bucket) / "a.txt").write(b"news")
    watch(
        "assert [locate(e.uri).open().read() for e in find(folder)] == [b'news']",
        bucket.replace("s3://", "s3://requester-pays@"),
        lambda request: "x-amz-request-payer" not in request.headers["Authorization"] and "Unpaid",
    )


def test_keys_in_a_uri_are_refused_and_not_shown():
    with pytest.raises(UsageError, match="only anonymous@ or requester-pays@") as caught:
        locate(f"s3://name:{SECRET}@archive/a").read()
    assert SECRET not in str(caught.value)


def test_a_store_that_refuses_checksums_and_heads(watch):
    def refuse(request):
        checksums = any("checksum" in name.lower() for name in request.headers)
        return (checksums or request.command == "HEAD") and "AccessDenied"

    code = "(folder / 'a').write(b'x'); assert (folder / 'a').exists() and not folder.exists()"
    watch(code, refuse=refuse)


def slow_down():
    answer = {"Error": {"Code": "SlowDown"}, "ResponseMetadata": {"HTTPStatusCode": 503}}
    return ClientError(answer, "PutObject")


@pytest.mark.parametrize("fault", [slow_down(), SSLError("decryption failed or bad record mac")])
def test_a_store_that_has_answered_only_404_is_waited_for(monkeypatch, fault):
    monkeypatch.setattr("rayem.core.retry.FIRST_CONTACT", 0)
    monkeypatch.setattr(s3_client, "_client", lambda *given: None)
    monkeypatch.setattr(s3_client, "_answered", set())
    missing = {"Error": {"Code": "404"}, "ResponseMetadata": {"HTTPStatusCode": 404}}
    request = Mock(side_effect=[ClientError(missing, "HeadObject"), fault, fault, "done"])
    with pytest.raises(FileNotFoundError):
        s3_client.send("s3://new/a", request)
    assert s3_client.send("s3://new/a", request) == "done"


def test_a_metadata_service_that_throttles_is_asked_again(watch):
    keys = {"AccessKeyId": "rayem-tests", "SecretAccessKey": SECRET, "Token": ""}
    keys |= {"Code": "Success", "Expiration": "2999-01-01T00:00:00Z"}
    refusals = iter([True] * 2)

    def throttling(request):
        if request.command == "GET" and next(refusals, False):
            return 429, None, b""
        return 200, None, json.dumps(keys).encode() if request.path.endswith("role") else b"role"

    with serving(throttling) as url:
        service = {"AWS_EC2_METADATA_SERVICE_ENDPOINT": url, "AWS_EC2_METADATA_DISABLED": None}
        seen = watch("(folder / 'a').write(b'x')", **NO_KEYS, **service)
    assert "rayem-tests" in seen[0].headers["Authorization"]
