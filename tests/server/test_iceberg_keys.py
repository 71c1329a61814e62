"""What the storage keys that /iceberg vends can do on MinIO, and who gets any."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import boto3
import botocore.config
import botocore.exceptions
import pytest
from pyiceberg.exceptions import ForbiddenError, NoSuchTableError, ServiceUnavailableError

from support.minio import REGION, free_port
from support.rest_catalog import Site, ids_in, path_of, refusal, rows, running_site
from support.server import serving

ASK = {"X-Iceberg-Access-Delegation": "vended-credentials"}


@pytest.fixture(scope="module")
def site(minio, tmp_path_factory):
    with running_site(minio.new_lake(tmp_path_factory.mktemp("lake"))) as running:
        yield running


class Keys:
    """Those of one principal for one table."""

    def __init__(self, site, principal, name):
        response = site.http(principal).get(path_of(name), headers=ASK)
        assert response.status_code == 200, response.text
        self.loaded = response.json()
        config = self.loaded["config"]
        self.bucket, _, self.folder = self.loaded["metadata"]["location"].removeprefix("s3://").partition("/")
        self.s3 = boto3.client(
            "s3",
            endpoint_url=config["s3.endpoint"],
            region_name=REGION,
            aws_access_key_id=config["s3.access-key-id"],
            aws_secret_access_key=config["s3.secret-access-key"],
            aws_session_token=config["s3.session-token"],
            # MinIO may close a connection on which it has refused an upload.
            config=botocore.config.Config(proxies={}, retries={"total_max_attempts": 3}),
        )

    def can(self, minio, key):
        """What they may do with an object that exists."""
        minio.client.put_object(Bucket=self.bucket, Key=key, Body=b"x")
        attempts = {
            "list": lambda: self.s3.list_objects_v2(Bucket=self.bucket, Prefix=key.rpartition("/")[0] + "/"),
            "get": lambda: self.s3.get_object(Bucket=self.bucket, Key=key),
            "put": lambda: self.s3.put_object(Bucket=self.bucket, Key=key, Body=b"y"),
            "delete": lambda: self.s3.delete_object(Bucket=self.bucket, Key=key),
        }
        allowed = set()
        for action, attempt in attempts.items():
            try:
                attempt()
                allowed.add(action)
            except botocore.exceptions.ClientError as error:
                assert error.response["Error"]["Code"] == "AccessDenied"
        minio.client.delete_object(Bucket=self.bucket, Key=key)
        return allowed


def test_keys_fail_outside_their_table(site, minio):
    site.sql("CREATE TABLE db.orders (id BIGINT); CREATE TABLE db.orders2 (id BIGINT)", "etl")
    keys = Keys(site, "etl", "db.orders")
    assert keys.folder == "lake/db/orders"
    for inside in ("data/a.parquet", "data/day=1/a.parquet", "metadata/a.avro"):
        assert keys.can(minio, f"lake/db/orders/{inside}") == {"list", "get", "put", "delete"}
    for outside in (
        "lake/db/orders2/data/a.parquet",
        "lake/db/orders/index/a",
        "lake/db/orders/data2/a.parquet",
        "lake/db/orders/a",
        "lake/db/a",
        "lake/system/raw/aws_waf/a.gz",
        "lake/system/audit/data/a.parquet",
    ):
        assert keys.can(minio, outside) == set(), outside
    keys.bucket = minio.new_bucket()
    assert keys.can(minio, "lake/db/orders/data/a.parquet") == set()


def test_no_keys_can_change_a_metadata_file(site, minio):
    keys = Keys(site, "etl", site.new_table()[0])
    for file in ("00009-a.metadata.json", "00009-a.metadata.json.gz", "tarn-vacuum.json"):
        assert keys.can(minio, f"{keys.folder}/metadata/{file}") == {"list", "get"}


def test_keys_follow_the_grants(site, minio):
    name, _ = site.new_table(1)

    def can():
        keys = Keys(site, "raj", name)
        return keys.can(minio, f"{keys.folder}/data/a.parquet")

    with pytest.raises(NoSuchTableError):
        site.catalog("raj").load_table(name)
    site.sql(f"GRANT SELECT ON {name} TO raj")
    assert can() == {"list", "get"}
    assert ids_in(site.catalog("raj").load_table(name)) == [1]
    site.sql(f"GRANT INSERT ON {name} TO raj")
    assert can() == {"list", "get", "put"}
    site.sql(f"GRANT DELETE ON {name} TO raj")
    assert can() == {"list", "get", "put", "delete"}
    site.sql(f"ALTER TABLE {name} CREATE HOLD inquiry")
    assert can() == {"list", "get", "put"}
    site.sql(f"REVOKE SELECT ON {name} FROM raj")
    assert refusal(site.http("raj").get(path_of(name) + "/credentials")) == (403, "ForbiddenException")


@pytest.mark.parametrize(
    "grant",
    [
        "CREATE DATA FILTER f ON {0} ROWS WHERE id = 1; GRANT SELECT ON {0} USING FILTER f TO raj",
        "CREATE DATA FILTER f ON {0} COLUMNS EXCEPT (name); GRANT SELECT ON {0} USING FILTER f TO raj",
        "GRANT SELECT (id) ON {0} TO raj; GRANT INSERT, ALTER ON {0} TO raj",
    ],
)
def test_a_filtered_principal_gets_no_keys_and_no_metadata(site, grant):
    name, table = site.new_table(1, 2)
    site.sql(grant.format(name))
    assert {"id": 1} in site.sql(f"SELECT id FROM {name}", "raj")
    with pytest.raises(ForbiddenError):
        site.catalog("raj").load_table(name)
    raj = site.http("raj")
    for response in (
        raj.get(path_of(name)),
        raj.get(path_of(name), headers={"X-Iceberg-Access-Delegation": "remote-signing"}),
        raj.get(path_of(name) + "/credentials"),
        raj.post(path_of(name), json={"requirements": [], "updates": []}),
    ):
        assert refusal(response) == (403, "ForbiddenException")
        assert table.location() not in response.text


def test_a_policy_against_exports_keeps_keys_back(site):
    name, _ = site.new_table()
    deny = json.dumps({"Statement": [{"Effect": "Deny", "Action": "tarn:Export", "Resource": name}]})
    site.sql(f"CREATE POLICY stay AS '{deny}'; GRANT POLICY stay TO raj; GRANT SELECT ON {name} TO raj")
    assert refusal(site.http("raj").get(path_of(name), headers=ASK))[0] == 403
    unasked = site.http("raj").get(path_of(name)).json()
    assert unasked["config"] == {} and "storage-credentials" not in unasked


def test_keys_to_system_only_read(site, minio):
    site.sql("GRANT SELECT ON system.audit TO raj")
    keys = Keys(site, "raj", "system.audit")
    assert keys.can(minio, f"{keys.folder}/data/a.parquet") == {"list", "get"}


def test_keys_are_short_lived_renewable_audited_and_never_logged(site):
    name, _ = site.new_table()
    loaded = Keys(site, "etl", name).loaded
    config = loaded["config"]
    assert int(config["s3.session-token-expires-at-ms"]) / 1000 < time.time() + 3601
    renewed = site.http().get(config["client.refresh-credentials-endpoint"].removeprefix("v1")).json()
    assert renewed == {"storage-credentials": loaded["storage-credentials"]}
    assert renewed["storage-credentials"][0]["prefix"] == loaded["metadata"]["location"] + "/"
    audit = site.lake.sql("SELECT principal, action, statement FROM system.audit")
    assert {
        "principal": "etl",
        "action": "iceberg load credentials",
        "statement": f"{name}; keys to read, write, delete",
    } in audit
    for secret in (config["s3.secret-access-key"], config["s3.session-token"]):
        assert secret not in json.dumps(audit) + site.server.log_file.read_text()


def test_a_wildcard_in_a_name_widens_no_keys(site, minio):
    site.sql('CREATE TABLE db."*" (id BIGINT)', "etl")
    assert refusal(site.http().get("/namespaces/db/tables/*", headers=ASK))[0] == 400
    site.catalog().create_table(("db", "o*"), rows().schema).append(rows(1))
    assert Keys(site, "etl", "db.o*").can(minio, "lake/db/orders/data/a.parquet") == set()


def test_without_sts_only_those_who_ask_for_keys_are_refused(minio, tmp_path):
    lake = minio.new_lake(tmp_path / "lake", max_attempts=1)
    lake.configure(iceberg={"sts_endpoint": f"http://127.0.0.1:{free_port()}"})
    with running_site(lake) as site:
        site.sql("CREATE TABLE db.t (id BIGINT)", "etl")
        response = site.http().get(path_of("db.t"), headers=ASK)
        assert refusal(response) == (503, "ServiceUnavailableException") and "vend_keys" in response.text
        assert site.http().get(path_of("db.t")).json()["config"] == {}
    with serving(lake.configure(iceberg={"vend_keys": False})) as server:
        assert Site(server).http().get(path_of("db.t"), headers=ASK).json()["config"] == {}


@pytest.mark.parametrize("sts_is_named", [False, True])
def test_a_role_does_no_harm_on_a_store_that_is_its_own_sts(minio, tmp_path, sts_is_named):
    settings = {"role_arn": "arn:aws:iam::111122223333:role/tables"}
    if sts_is_named:
        settings["sts_endpoint"] = minio.client.meta.endpoint_url
    with running_site(minio.new_lake(tmp_path / "lake").configure(iceberg=settings)) as site:
        site.sql("CREATE TABLE db.t (id BIGINT)", "etl")
        keys = Keys(site, "etl", "db.t")
        assert keys.can(minio, "lake/db/t/data/a.parquet") == {"list", "get", "put", "delete"}
        assert keys.can(minio, "lake/db/other/data/a.parquet") == set()


class RefusingSts(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.send_response(403)
        self.end_headers()
        self.wfile.write(b"<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>")


def test_a_role_of_aws_is_assumed_as_configured(minio, tmp_path):
    role = "arn:aws-cn:iam::111122223333:role/tables"
    with HTTPServer(("127.0.0.1", 0), RefusingSts) as sts:
        threading.Thread(target=sts.handle_request, daemon=True).start()
        settings = {"role_arn": role, "external_id": "lake-7", "key_lifetime": "15min"}
        settings["sts_endpoint"] = f"http://127.0.0.1:{sts.server_port}"
        with running_site(
            minio.new_lake(tmp_path / "lake", max_attempts=1).configure(iceberg=settings)
        ) as site:
            with pytest.raises(ServiceUnavailableError, match="AccessDenied"):
                site.new_table()
            assert site.catalog().list_tables("db") == []
    sent = [sts.form[key] for key in ("RoleArn", "ExternalId", "DurationSeconds", "RoleSessionName")]
    assert sent == [role, "lake-7", "900", "tarn-etl"]
    objects, *_, kms = json.loads(sts.form["Policy"])["Statement"]
    assert objects["Resource"][0].startswith("arn:aws-cn:s3:::")
    assert kms["Action"] == ["kms:Decrypt", "kms:GenerateDataKey"]
    assert kms["Condition"] == {"StringLike": {"kms:ViaService": "s3.*"}}


@pytest.mark.parametrize(
    "setting", [{"key_lifetime": "5min"}, {"token_lifetime": "2d"}, {"role_arn": "tables"}, {"keys": True}]
)
def test_a_wrong_setting_is_named(lake, setting):
    assert f"iceberg.{next(iter(setting))}" in lake.configure(iceberg=setting).refusal("SELECT 1")
