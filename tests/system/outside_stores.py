"""Stores that AID does not own, on loopback: a real MinIO, moto for AWS's events, and a container
in Azurite. Applications reach the first two through an unchanged boto3."""

import json
import subprocess
from itertools import count
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

import boto3
import pytest
from botocore.config import Config
from clouds import TOOLS, send
from harness import PATIENCE, environment, until
from servers import Server, free_port

NAMES = (f"name-{number}" for number in count())
RIGHTS_OF_THE_GUARD = [
    *("s3:ListBucket", "s3:ListBucketVersions", "s3:GetBucketVersioning"),
    *("s3:GetObject", "s3:GetObjectVersion", "s3:GetObjectTagging", "s3:GetObjectVersionTagging"),
    *("s3:PutObjectTagging", "s3:PutObjectVersionTagging"),
]


def tool(path):
    if not (TOOLS / path).exists():
        pytest.skip(f"{path} is not installed: ./dev test needs micromamba for it")
    return TOOLS / path


def allowing(actions):
    statement = {"Effect": "Allow", "Action": actions, "Resource": "arn:aws:s3:::*"}
    return {"Version": "2012-10-17", "Statement": [statement]}


class S3Bucket:
    def __init__(self, s3, is_versioned=True):
        self.s3, self.name = s3, next(NAMES)
        self.url = f"s3://{self.name}"
        s3.create_bucket(Bucket=self.name)
        if is_versioned:
            self.set_versioning("Enabled")

    def set_versioning(self, status):
        self.s3.put_bucket_versioning(Bucket=self.name, VersioningConfiguration={"Status": status})

    def put(self, key, body, **more):
        """Returns what names the new version."""
        # With an empty body, this boto3 waits for a "100 Continue" and then misreads its answers.
        more |= {"Body": body} if body else {}
        version = self.s3.put_object(Bucket=self.name, Key=key, **more).get("VersionId")
        return {"Bucket": self.name, "Key": key, "VersionId": version or "null"}

    def tags(self, version):
        return {tag["Key"]: tag["Value"] for tag in self.s3.get_object_tagging(**version)["TagSet"]}

    def set_tags(self, version, tags):
        tag_set = [{"Key": key, "Value": value} for key, value in tags.items()]
        self.s3.put_object_tagging(**version, Tagging={"TagSet": tag_set})

    def notify(self, **configuration):
        self.s3.put_bucket_notification_configuration(
            Bucket=self.name, NotificationConfiguration=configuration
        )


class AwsServer(Server):
    ROOT_USER = "administrator"

    def settings(self, user=ROOT_USER, port=None):
        return {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port or self.port}",
            "AWS_ACCESS_KEY_ID": user,
            "AWS_SECRET_ACCESS_KEY": f"secret-of-{user}",
        }

    def client(self, service="s3", user=ROOT_USER):
        return boto3.client(
            service,
            "us-east-1",
            endpoint_url=f"http://127.0.0.1:{self.port}",
            aws_access_key_id=user,
            aws_secret_access_key=f"secret-of-{user}",
            config=Config(proxies={}, signature_version="s3v4" if service == "s3" else None),
        )

    def bucket(self, **options):
        return S3Bucket(self.client(), **options)


class Minio(AwsServer):
    """It has the user "guard". With `webhook`, a bucket can report to WEBHOOK_ARN."""

    WEBHOOK_ARN = "arn:minio:sqs::aid:webhook"
    WEBHOOK_TOKEN = "a-token-for-the-webhook"

    def __init__(self, folder, webhook=None):
        self.folder, self.port = Path(folder) / "minio", free_port()
        self.folder.mkdir()
        settings = {
            **{"MINIO_ROOT_USER": self.ROOT_USER, "HOME": self.folder},
            **{"MINIO_ROOT_PASSWORD": f"secret-of-{self.ROOT_USER}"},
            **{"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"},
        }
        if webhook:
            target = {"ENABLE": "on", "ENDPOINT": webhook, "AUTH_TOKEN": self.WEBHOOK_TOKEN}
            settings |= {f"MINIO_NOTIFY_WEBHOOK_{name}_aid": x for name, x in target.items()}
        self.options = {"env": environment(settings)}
        self.start()
        self.add_user("guard", allowing(RIGHTS_OF_THE_GUARD))

    def start(self):
        address = f"127.0.0.1:{self.port}"
        self.launch(tool("minio/bin/minio"), "server", "--address", address, self.folder / "data")

    def answers(self):
        return send(self.port, "GET", "/minio/health/cluster")[0] == 200

    def admin(self, *words):
        login = f"{self.ROOT_USER}:secret-of-{self.ROOT_USER}"
        settings = {"MC_HOST_here": f"http://{login}@127.0.0.1:{self.port}", "HOME": self.folder}
        command = [tool("minio/bin/mc"), "admin", *words]
        done = subprocess.run(
            command, env=environment(settings), capture_output=True, timeout=PATIENCE
        )
        assert done.returncode == 0, done.stderr

    def add_user(self, user, *policies):
        self.admin("user", "add", "here", user, f"secret-of-{user}")
        for policy in policies:
            (path := self.folder / next(NAMES)).write_text(json.dumps(policy))
            self.admin("policy", "create", "here", path.name, path)
            self.admin("policy", "attach", "here", path.name, "--user", user)


class Moto(AwsServer):
    def __init__(self, folder):
        self.folder, self.port = Path(folder) / "moto", free_port()
        self.folder.mkdir()
        self.options = {"env": environment({"MOTO_EC2_LOAD_DEFAULT_AMIS": "false"})}
        self.launch(tool("moto/bin/moto_server"), "-H", "127.0.0.1", "-p", str(self.port))


class AzureContainer:
    def __init__(self, azurite):
        self.azurite, self.name = azurite, next(NAMES)
        self.url = f"azure://{self.name}"
        azurite.call(azurite.blob_port, "PUT", self.name, restype="container")

    def ask(self, method, key, query="", body=None, **headers):
        account = self.azurite.account
        target = f"/{account}/{self.name}/{quote(key)}?{query}&{self.azurite.account_sas()}"
        named = {f"x-ms-{name.replace('_', '-')}": value for name, value in headers.items()}
        status, _, content = send(self.azurite.blob_port, method, target, body, named)
        assert status < 300, content
        return content

    def put(self, key, body, **headers):
        self.ask("PUT", key, body=body, **{"blob_type": "BlockBlob"} | headers)
        return key

    def tags(self, key):
        tags = ElementTree.fromstring(self.ask("GET", key, "comp=tags")).iter("Tag")
        return {tag.findtext("Key"): tag.findtext("Value") for tag in tags}


def guard(stack, url, *flags, every="200ms", client=None):
    workspace = (client or stack.client).workspace
    return stack.operate(
        "bucket", "add", url, "--workspace", workspace, "--list-every", every, *flags
    )


def state_of(stack, bucket):
    guards = stack.operate("bucket", "list")["items"]
    return next(one for one in guards if one["url"].startswith(bucket.url + "/"))


def await_tag(bucket, version, value, key="aid-status"):
    until(lambda: bucket.tags(version).get(key) == value)


def await_counts(stack, bucket, **counts):
    """Until the guard knows exactly these objects."""
    wanted = dict.fromkeys(["pending", "clean", "malicious", "unscannable", "failed"], 0) | counts
    until(lambda: state_of(stack, bucket)["objects"] == wanted)


def await_listings(stack, bucket, listings=2):
    for _ in range(listings):
        before = state_of(stack, bucket)["listed_at"]
        until(lambda: state_of(stack, bucket)["listed_at"] != before)
