"""Telling why S3 cannot be used: before any work, and when it fails during some."""

import re
import time
import uuid
from collections.abc import Callable

from subaspect.corpus import files
from subaspect.errors import SubaspectError
from subaspect.storage import S3, Location

_BAD_CREDENTIALS = ("InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken")
_LASTING = re.compile(
    r"AWS Error (ACCESS_DENIED|INVALID_ACCESS_KEY_ID|SIGNATURE_DOES_NOT_MATCH|NO_SUCH_BUCKET|UNKNOWN .HTTP status 400)"
)
"""As pyarrow words them. The last is an expired token."""
_PAUSE = 5
_OWN_RETRIES = 120
"""About the seconds for which pyarrow tries a request. The rest of a longer attempt was work, not waiting."""


def outlast_outage(do: Callable[[], None], folder: Location, wait: float) -> None:
    """Call `do`, and again while S3 is out, for `wait` seconds in all. It writes to `folder`."""
    while True:
        start = time.monotonic()
        try:
            return do()
        except (OSError, SubaspectError) as error:
            if "AWS Error" not in str(error):  # pyarrow raises the same type for a damaged file.
                raise
            wait -= min(time.monotonic() - start, _OWN_RETRIES) + _PAUSE
            if wait < 0 or _LASTING.search(str(error)):
                if folder.remote:
                    check_bucket(folder)  # It names the cause, such as credentials that only this node lacks.
                raise
        time.sleep(_PAUSE)


def find_input(source: str) -> list[Location]:
    """The input's files. If S3 yields none, boto3 is asked why, since pyarrow's errors do not tell the causes apart."""
    try:
        return files.find(source)
    except (SubaspectError, OSError):
        if source.startswith(S3):
            check_bucket(Location.of(source), writing=False)
        raise


def check_bucket(folder: Location, writing: bool = True) -> None:
    """The messages quote no answer of the server's, since one may echo a key."""
    import boto3
    from botocore import config, exceptions

    bucket, _, key = (folder / f".{uuid.uuid4().hex}.probe").path.partition("/")
    step = "list"
    try:
        client = boto3.Session().client("s3", config=config.Config(connect_timeout=10, retries={"max_attempts": 2}))
        # First, because some servers answer a write to a missing bucket by making it.
        client.list_objects_v2(Bucket=bucket, Prefix=key)
        if writing:
            step = "write to"
            client.put_object(Bucket=bucket, Key=key, Body=b"")
            step = "read from"
            client.get_object(Bucket=bucket, Key=key)["Body"].close()
            step = "delete from"
            client.delete_object(Bucket=bucket, Key=key)
    except (exceptions.NoCredentialsError, exceptions.PartialCredentialsError):
        cause = "There are no AWS credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or use a profile."
    except exceptions.ClientError as error:
        code = error.response["Error"]["Code"]
        if code == "NoSuchBucket":
            cause = f"The bucket {bucket} does not exist."
        elif code in _BAD_CREDENTIALS:
            cause = f"The credentials were not accepted ({code})."
        elif code in ("AccessDenied", "403"):
            cause = "Access is denied."
        else:
            cause = f"The server answered {code}."
    except (exceptions.ConnectionError, exceptions.HTTPClientError):
        cause = "The server does not answer. Check AWS_ENDPOINT_URL and the network."
    except exceptions.BotoCoreError as error:
        cause = f"{error}"
    else:
        return
    raise SubaspectError(f"Cannot {step} {folder}. {cause}")
