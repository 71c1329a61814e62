"""Tables on MinIO are published to moto's Glue, and read from there by PyIceberg."""

import json
import uuid

import pytest
from pyiceberg.catalog.glue import GlueCatalog

from support.iceberg import io_properties
from support.minio import free_port
from support.moto import running_moto
from support.server import Client, eventually, serving


@pytest.fixture(scope="module")
def moto(tmp_path_factory):
    with running_moto(tmp_path_factory.mktemp("moto")) as server:
        yield server


class Published:
    """A lake, and its databases in Glue under a prefix of their own."""

    def __init__(self, lake, moto, prefix=None):
        self.prefix = prefix or f"p{uuid.uuid4().hex[:8]}_"
        self.lake = lake.configure(glue={"endpoint": moto.endpoint, "prefix": self.prefix})
        self.glue = moto.client("glue")

    def sync(self, *flags, status=0, lake=None):
        done = (lake or self.lake).run("glue", "sync", "--format", "json", *flags, status=status)
        return {row["table"].removeprefix(self.prefix): row["status"] for row in json.loads(done.stdout)}

    def table(self, name):
        database, table = name.split(".")
        try:
            return self.glue.get_table(DatabaseName=self.prefix + database, Name=table)["Table"]
        except self.glue.exceptions.EntityNotFoundException:
            return None

    def is_current(self, name):
        table = self.table(name)
        return table and table["Parameters"]["metadata_location"] == self.lake.metadata_location(name)

    def rows(self, name):
        catalog = GlueCatalog("glue", client=self.glue, **io_properties(self.lake))
        return catalog.load_table(self.prefix + name).scan().to_arrow().sort_by("id").to_pylist()


@pytest.fixture
def site(minio, moto, tmp_path):
    return Published(minio.new_lake(tmp_path / "on-s3"), moto)


def test_glue_follows_a_table_from_creation_to_drop(site):
    site.lake.sql("CREATE DATABASE Shop; CREATE TABLE Shop.Orders AS SELECT 1 AS id UNION ALL SELECT 2")
    assert site.sync("--dry-run") == {"shop.orders": "created"}
    assert site.table("shop.orders") is None
    assert site.sync() == {"shop.orders": "created"}
    assert site.sync() == {"shop.orders": "unchanged"}
    assert site.rows("shop.orders") == [{"id": 1}, {"id": 2}]

    site.lake.sql(
        "ALTER TABLE shop.orders ADD COLUMN note varchar; UPDATE shop.orders SET note = 'n' WHERE id = 2"
    )
    assert site.sync() == {"shop.orders": "updated"}
    assert site.rows("shop.orders") == [{"id": 1, "note": None}, {"id": 2, "note": "n"}]

    site.lake.sql("ALTER TABLE shop.orders RENAME TO shop.sales")
    assert site.sync() == {"shop.orders": "removed", "shop.sales": "created"}
    site.lake.sql("DROP DATABASE shop CASCADE")
    assert site.sync("--dry-run") == site.sync() == {"shop.sales": "removed"}
    assert site.sync() == {}


def test_a_table_is_described_as_athena_expects(site):
    site.lake.sql("""CREATE TABLE t (
        Id bigint COMMENT 'two\nlines', ts timestamptz, price decimal(9, 2), u uuid, raw varbinary, n int,
        who struct<name: string, roles: array<string>>, tags map<string, double>)""")
    site.sync()
    table = site.table("logs.t")
    assert (table["TableType"], table["Parameters"]["table_type"]) == ("EXTERNAL_TABLE", "ICEBERG")
    assert table["Parameters"]["metadata_location"].startswith(table["StorageDescriptor"]["Location"] + "/")
    columns = table["StorageDescriptor"]["Columns"]
    assert {column["Name"]: column["Type"] for column in columns} == {
        "id": "bigint",
        "ts": "timestamp",
        "price": "decimal(9,2)",
        "u": "string",
        "raw": "binary",
        "n": "int",
        "who": "struct<name:string,roles:array<string>>",
        "tags": "map<string,double>",
    }
    assert columns[0]["Comment"] == "two lines"


def test_only_chosen_iceberg_tables_on_s3_are_published(site, lake, moto):
    site.lake.sql(
        """CREATE TABLE t (id int); CREATE VIEW v AS SELECT 1 AS id;
           CREATE DATABASE d; CREATE TABLE d.u (id int)"""
    )
    assert site.sync() == {"logs.t": "created", "logs.v": "skipped", "d.u": "created"}
    site.lake.configure(glue={"databases": ["D"]})
    assert site.sync() == {"logs.t": "removed", "d.u": "unchanged"}

    lake.env = site.lake.env
    lake.sql("CREATE TABLE t (id int)")
    assert "it is not on S3" in Published(lake, moto).lake.run("glue", "sync").stdout


def test_the_tables_of_others_are_left_alone(site, minio, moto, tmp_path):
    site.lake.sql("CREATE TABLE t AS SELECT 1 AS id")
    site.sync()
    other = Published(minio.new_lake(tmp_path / "other"), moto, site.prefix)
    other.lake.sql("CREATE TABLE t AS SELECT 2 AS id; CREATE TABLE u (id int)")
    assert other.sync(status=1) == {"logs.t": "failed", "logs.u": "created"}
    other.lake.sql("DROP TABLE t")
    assert other.sync() == {"logs.u": "unchanged"}
    assert site.sync() == {"logs.t": "unchanged"}
    assert site.rows("logs.t") == [{"id": 1}]


def test_a_command_publishes_what_it_changed_before_it_ends(site, demo_logs):
    site.lake.configure(glue={"after_commits": True})
    site.lake.ingest("aws_waf", min((demo_logs / "aws_waf").iterdir()))
    assert site.is_current("logs.aws_waf")
    site.lake.sql("CREATE TABLE t (id int); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)")
    assert site.rows("logs.t") == [{"id": 1}, {"id": 2}]
    site.lake.sql("DROP TABLE t")
    assert site.table("logs.t") is None


def test_a_commit_stands_while_glue_is_away(site, moto):
    site.lake.configure(glue={"after_commits": True, "endpoint": f"http://127.0.0.1:{free_port()}"})
    assert "cannot use glue" in site.lake.run("sql", "CREATE TABLE t AS SELECT 1 AS id").stderr
    assert "cannot use glue" in site.lake.run("glue", "sync", status=1).stderr
    site.lake.configure(glue={"endpoint": moto.endpoint})
    assert site.sync() == {"logs.t": "created"}
    assert site.rows("logs.t") == [{"id": 1}]


def test_a_server_publishes_as_it_runs_and_syncs_only_for_administrators(site):
    site.lake.sql("""
        CREATE TABLE t (id int); CREATE TABLE earlier (id int); CREATE USER root; CREATE USER etl;
        GRANT POLICY admin TO root; GRANT POLICY write TO etl; GRANT ALL ON DATABASE logs TO etl""")
    with serving(site.lake.configure(glue={"after_commits": True, "interval": "1s"})) as server:
        etl = server.cli("etl")
        etl.sql("INSERT INTO t VALUES (1)")
        eventually(lambda: site.is_current("logs.t"), "the commit's publishing")
        eventually(lambda: site.is_current("logs.earlier"), "the first full sync")
        etl.sql("DROP TABLE earlier")
        eventually(lambda: site.table("logs.earlier") is None, "the removal")
        assert "PERMISSION_DENIED" in etl.run("glue", "sync", status=1).stderr
        assert server.client("root").post("/api/v1/glue/sync", json={"dryrun": True}).status_code == 400
        assert site.sync(lake=server.cli("root")) == {"logs.t": "unchanged"}
    audited = (
        "SELECT principal || ' ' || outcome FROM system.audit WHERE action = 'glue sync' ORDER BY sequence"
    )
    assert site.lake.column(audited) == ["etl denied", "root started", "root succeeded"]


def test_bad_settings_and_missing_credentials_are_named(lake, moto):
    lake.sql("CREATE TABLE t (id int)")
    lake.configure(glue={"endpoint": moto.endpoint})
    assert "no AWS credentials" in lake.run("glue", "sync", status=1).stderr
    assert "glue.prefix" in lake.configure(glue={"prefix": "A-"}).run("glue", "sync", status=1).stderr


def test_calls_are_signed_as_aws_checks_them(lake, moto):
    iam = moto.client("iam")
    iam.create_user(UserName="publisher")
    policy = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}
    iam.put_user_policy(UserName="publisher", PolicyName="all", PolicyDocument=json.dumps(policy))
    key = iam.create_access_key(UserName="publisher")["AccessKey"]
    lake.env |= {"AWS_ACCESS_KEY_ID": key["AccessKeyId"], "AWS_SECRET_ACCESS_KEY": key["SecretAccessKey"]}
    lake.env["AWS_ENDPOINT_URL_GLUE"] = f"{moto.endpoint}/"
    lake.configure(glue={"region": "eu-west-1"}).sql("CREATE TABLE t (id int)")
    control = Client(moto.endpoint, None)
    # How many more calls moto takes unchecked.
    control.post("/moto-api/reset-auth", data=b"0", headers={"Content-Type": "text/plain"}).raise_for_status()
    try:
        assert "skipped" in lake.run("glue", "sync").stdout
        lake.env["AWS_SECRET_ACCESS_KEY"] = "wrong"
        assert "skipped" not in lake.run("glue", "sync", status=1).stdout
    finally:
        control.post("/moto-api/reset-auth", data=b"inf", headers={"Content-Type": "text/plain"})
