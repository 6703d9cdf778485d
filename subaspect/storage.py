"""Local paths and s3:// URIs behind one small interface."""

import json
import os
import posixpath
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from pyarrow import NativeFile, fs

from subaspect.errors import SubaspectError

S3 = "s3://"
_ATTEMPTS = 12
_FEW_FILES = 64


@cache
def _s3(bucket: str) -> fs.FileSystem:
    import boto3

    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
    # An instance profile brings no region, and pyarrow follows no redirect. AWS is not asked about another server's.
    return fs.S3FileSystem(
        region=boto3.Session().region_name or ("us-east-1" if endpoint else fs.resolve_s3_region(bucket)),
        endpoint_override=endpoint,
        retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=_ATTEMPTS),
        allow_delayed_open=True,  # A small file then takes one request, not the three of a multipart upload.
    )


@dataclass(frozen=True, order=True, slots=True)
class Location:
    """An absolute path or an s3:// URI. It holds no credentials, so it is safe to log and to send to a worker."""

    uri: str

    @classmethod
    def of(cls, where: "str | os.PathLike[str] | Location") -> "Location":
        text = str(where)
        if text.startswith(S3):
            if {":", "@"} & set(text.removeprefix(S3).partition("/")[0]):  # The message must not quote it.
                raise SubaspectError(
                    "An s3:// URI starts with its bucket. Give keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
                    "and a server in AWS_ENDPOINT_URL."
                )
            return cls(text.rstrip("/"))
        if "://" in text:
            raise SubaspectError(f"{text.split('://')[0]}:// is not supported. Give a local path or an s3:// URI.")
        return cls(os.path.abspath(os.path.expanduser(text)))

    def __str__(self) -> str:
        return self.uri

    def __truediv__(self, name: str) -> "Location":
        return Location(posixpath.join(self.uri, name))

    @property
    def remote(self) -> bool:
        return self.uri.startswith(S3)

    @property
    def filesystem(self) -> fs.FileSystem:
        return _s3(self.path.partition("/")[0]) if self.remote else fs.LocalFileSystem()

    @property
    def path(self) -> str:
        """The path as `filesystem` takes it."""
        return self.uri.removeprefix(S3)

    @property
    def name(self) -> str:
        return posixpath.basename(self.uri)

    @property
    def parent(self) -> "Location":
        return Location(posixpath.dirname(self.uri))

    def info(self) -> fs.FileInfo:
        return self.filesystem.get_file_info(self.path)

    def exists(self) -> bool:
        return bool(self.info().type != fs.FileType.NotFound)

    def is_dir(self) -> bool:
        return bool(self.info().type == fs.FileType.Directory)

    def files(self, recursive: bool = False) -> "dict[Location, fs.FileInfo]":
        """The files in this folder, in order of name; none if it is missing."""
        found = self.filesystem.get_file_info(fs.FileSelector(self.path, allow_not_found=True, recursive=recursive))
        prefix = S3 if self.remote else ""
        return {Location(prefix + info.path): info for info in sorted(found, key=lambda i: i.path) if info.is_file}

    def read_bytes(self) -> bytes:
        with self.filesystem.open_input_stream(self.path, compression=None) as stream:
            return bytes(stream.read())

    @contextmanager
    def writing(self, alone: bool = False) -> Iterator[NativeFile]:
        """A stream whose content appears here whole, or not at all.

        A writer that holds a lease is `alone`, and writes over what a killed one has left.
        """
        partial = self.parent / f".{self.name if alone else uuid.uuid4().hex}.partial"
        if not self.remote:
            os.makedirs(self.parent.path, exist_ok=True)
        try:
            with self.filesystem.open_output_stream(partial.path, compression=None) as stream:
                yield stream
            partial._move_to(self)
        except BaseException:
            with suppress(OSError):
                partial.delete()
            raise

    def write_bytes(self, data: bytes) -> None:
        """Write the file whole or not at all."""
        # An object on S3 appears only once its upload is complete.
        opened = self.filesystem.open_output_stream(self.path, compression=None) if self.remote else self.writing()
        with opened as stream:
            stream.write(data)

    def read_json(self) -> Any:
        return json.loads(self.read_bytes())

    def write_json(self, value: object) -> None:
        self.write_bytes((json.dumps(value, indent=1) + "\n").encode())

    def copy_to(self, target: "Location") -> None:
        """Copy the files under this folder to another."""
        for file in self.files(recursive=True):
            (target / posixpath.relpath(file.path, self.path)).write_bytes(file.read_bytes())

    def delete(self) -> None:
        """Remove a file or a folder, if it is there."""
        if self.is_dir():
            self.filesystem.delete_dir(self.path)
        elif self.exists():
            self.filesystem.delete_file(self.path)

    def _move_to(self, target: "Location") -> None:
        if not self.remote:
            self.filesystem.move(self.path, target.path)
            return
        import boto3
        from botocore import config, exceptions

        client = boto3.Session().client(
            "s3", config=config.Config(retries={"total_max_attempts": _ATTEMPTS, "mode": "standard"})
        )
        bucket, key = self.path.split("/", 1)
        try:
            # pyarrow would copy it in one request, which S3 refuses above 5 GB.
            client.copy({"Bucket": bucket, "Key": key}, *target.path.split("/", 1))
        except exceptions.ClientError as error:
            raise OSError(f"Cannot write {target}. The server answered {error.response['Error']['Code']}.") from None
        except exceptions.BotoCoreError as error:
            raise OSError(f"Cannot write {target}. {error}") from error
        self.delete()


def stamps(files: Sequence[Location]) -> dict[Location, tuple[int, int]]:
    """Each file's size, and its time in nanoseconds. A folder that holds many of them is listed, to save requests."""
    listed: dict[Location, fs.FileInfo] = {}
    for folder, count in Counter(file.parent for file in files).items():
        if count > _FEW_FILES:
            listed |= folder.files()
    found = {}
    for file in files:
        info = listed.get(file) or file.info()
        # S3 gives whole seconds for one file, and may give more in a listing.
        found[file] = info.size, info.mtime_ns - (info.mtime_ns % 10**9 if file.remote else 0)
    return found
