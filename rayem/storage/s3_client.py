"""Requests to S3: boto3's client, retries, and plain words for what went wrong."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import count
from typing import Any, TypeVar
from urllib.parse import urlsplit
from xml.etree import ElementTree

import boto3
from botocore import UNSIGNED, exceptions
from botocore.config import Config
from tenacity import RetryCallState
from urllib3.exceptions import HTTPError

from rayem.core import retry
from rayem.core.errors import RayemError, UsageError

ANONYMOUS, REQUESTER_PAYS = "anonymous", "requester-pays"
# A machine's metadata service throttles, so it is asked again, but not for a whole outage.
CREDENTIAL_TRIES = 8

log = logging.getLogger(__name__)
Result = TypeVar("Result")
_answered: set[str] = set()  # buckets

_NO_ANSWER = (
    exceptions.ConnectionError,
    exceptions.HTTPClientError,
    exceptions.IncompleteReadError,
    HTTPError,  # botocore passes on an SSLError that comes while a body is read
    OSError,
)
_NO_CREDENTIALS = (exceptions.NoCredentialsError, exceptions.CredentialRetrievalError)
_MISSING, _UNTRUSTED = ("NoSuchKey", "404"), "CERTIFICATE_VERIFY_FAILED"
_TRANSIENT_CODES = ("SlowDown", "RequestTimeout", "ConditionalRequestConflict")
_CURES = {
    "NoSuchBucket": "there is no such bucket.",
    "InvalidAccessKeyId": "the store does not know this access key. Check AWS_ACCESS_KEY_ID.",
    "SignatureDoesNotMatch": "the secret key is wrong. Check AWS_SECRET_ACCESS_KEY.",
    "ExpiredToken": "the credentials have expired. Renew them and run the command again.",
    "AccessDenied": "access is denied. Check the credentials and the bucket's policy. "
    f"If the bucket charges its readers, write s3://{REQUESTER_PAYS}@BUCKET.",
    "NotImplemented": "the store lacks conditional writes, which rayem needs for its output.",
}


class RefusedError(RayemError):
    """The store answered, and will not do what was asked."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def split_uri(uri: str) -> tuple[str, str, str]:
    """The parts of `s3://ACCESS@BUCKET/KEY`. The access is usually left out."""
    authority, _, key = uri.removeprefix("s3://").partition("/")
    access, _, bucket = authority.rpartition("@")
    if access not in ("", ANONYMOUS, REQUESTER_PAYS) or ":" in bucket:
        # The message leaves the URI out, since it may hold a secret key.
        raise UsageError(
            f"Before a bucket's name, an s3:// URI may have only {ANONYMOUS}@ or "
            f"{REQUESTER_PAYS}@. Keys and the endpoint go in AWS's environment variables."
        )
    return access, bucket, key


def send(uri: str, request: Callable[[Any], Result]) -> Result:
    """Call `request` with a client, again and again while its failure may be transient."""
    access, bucket, _ = split_uri(uri)
    lookups = count(1)

    def known() -> bool:
        return retry.driver_made_contact.is_set() or bucket in _answered

    def transient(error: BaseException) -> bool:
        if isinstance(error, _NO_CREDENTIALS):
            _client.cache_clear()  # A client looks for credentials only when it is made.
            return next(lookups) < CREDENTIAL_TRIES
        if _code(error) in ("SlowDown", *_MISSING):
            _answered.add(bucket)
        return _is_transient(error)

    def warn(state: RetryCallState) -> None:
        if state.outcome and state.upcoming_sleep >= retry.LONGEST_PAUSE / 2:
            log.warning("%s: the store %s. Trying again.", uri, _trouble(state.outcome.exception()))

    try:
        calling = retry.retrying(transient, known).copy(before_sleep=warn)
        result = calling(lambda: request(_client(access, known())))
    except _NO_CREDENTIALS:
        raise RayemError(
            f"{uri}: no AWS credentials. Set keys, a profile or a role. "
            f"For a public bucket, write s3://{ANONYMOUS}@{bucket}."
        ) from None
    except (exceptions.ClientError, exceptions.BotoCoreError, *_NO_ANSWER) as error:
        if not _is_transient(error):
            raise _explained(uri, error) from None
        host = urlsplit(_client(access, known()).meta.endpoint_url).netloc.rpartition("@")[2]
        cure = "Check AWS_ENDPOINT_URL and the store."
        raise RayemError(f"{uri}: {host} {_trouble(error)}. {cure}") from None
    _answered.add(bucket)
    return result


@cache
def _client(access: str, known: bool) -> Any:
    """A store that is not yet known to answer gets short timeouts."""
    settings: dict[str, Any] = {"connect_timeout": 3, "read_timeout": 5}
    if known:
        settings = {"connect_timeout": 10, "read_timeout": 60}
    if access == ANONYMOUS:
        settings["signature_version"] = UNSIGNED
    if {"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"} & os.environ.keys():
        # Many stores other than AWS refuse the checksums that boto3 adds by default.
        for name in ("request_checksum_calculation", "response_checksum_validation"):
            settings[name] = os.environ.get(f"AWS_{name.upper()}", "when_required")
    config = Config(retries={"total_max_attempts": 1}, max_pool_connections=32, **settings)
    try:
        client = boto3.session.Session().client("s3", config=config)
    except ValueError:
        raise RayemError("AWS_ENDPOINT_URL is not a URL such as https://host:9000.") from None
    client.meta.events.register("before-parse.s3.ListObjectsV2", _read_listing)
    if access == REQUESTER_PAYS:
        client.meta.events.register("before-call.s3", _agree_to_pay)
    return client


def _read_listing(
    response_dict: dict[str, Any], customized_response_dict: dict[str, Any], **_: Any
) -> None:
    """Takes the objects out of a listing, since botocore needs ten times as long to read them."""
    with suppress(ElementTree.ParseError):  # botocore will say what is wrong with the answer
        root = ElementTree.fromstring(response_dict["body"])
        if objects := root.findall("{*}Contents"):
            rows = ({x.tag.rpartition("}")[2]: x.text or "" for x in each} for each in objects)
            customized_response_dict["Contents"] = [x | {"Size": int(x["Size"])} for x in rows]
            root[:] = [child for child in root if child.tag != objects[0].tag]
            response_dict["body"] = ElementTree.tostring(root)


def _agree_to_pay(params: dict[str, Any], **_: Any) -> None:
    params["headers"]["x-amz-request-payer"] = "requester"


def _code(error: object) -> str:
    """The store's name for the error, or "" if the store did not answer."""
    answer = error.response if isinstance(error, exceptions.ClientError) else {}
    return str(answer.get("Error", {}).get("Code", ""))


def _trouble(error: object) -> str:
    return f"answers {code}" if (code := _code(error)) else "does not answer"


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, exceptions.ClientError):
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        return status in (429, 500, 502, 503, 504) or _code(error) in _TRANSIENT_CODES
    return isinstance(error, _NO_ANSWER) and _UNTRUSTED not in str(error)


def _explained(uri: str, error: Exception) -> Exception:
    """A failure that will not go away, in plain words and without the request's secrets."""
    if (code := _code(error)) in _MISSING:
        return FileNotFoundError(2, "No such object", uri)
    if isinstance(error, exceptions.ClientError):
        cure = _CURES.get(code, f"the store answers {code}.")
        return RefusedError(f"{uri}: {cure}", error.response["ResponseMetadata"]["HTTPStatusCode"])
    if _UNTRUSTED in str(error):
        cure = "Name its issuer in AWS_CA_BUNDLE."
        return RayemError(f"{uri}: the store's certificate is not trusted. {cure}")
    return RayemError(f"{uri}: {' '.join(str(error).split())}")
