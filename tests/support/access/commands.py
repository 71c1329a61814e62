"""One or more examples of each of Tarn's own statements. {d} is a database and {t} a table in it."""

import re

from support.lake import REPOSITORY

POLICY = """'{{"Statement": [{{"Effect": "Allow", "Action": "*", "Resource": "*"}}]}}'"""

ALTERATIONS = [
    "RENAME TO renamed",
    "RENAME TO logs.renamed",
    "ADD COLUMNS (more int)",
    "DROP COLUMN id",
    "DROP COLUMN absent",
    "RENAME COLUMN id TO other",
    "CHANGE COLUMN id id bigint",
    "ALTER COLUMN id TYPE bigint",
    "REPLACE COLUMNS (id int)",
    "SET TBLPROPERTIES ('a' = 'b')",
    "UNSET TBLPROPERTIES ('a')",
    "SET SERDEPROPERTIES ('a' = 'b')",
    "SET LOCATION '{free}'",
    "ADD PARTITION FIELD id",
    "SET PARTITIONED BY (id)",
    "ADD PARTITION (day = '2')",
    "DROP PARTITION (day = '1')",
    "CREATE TAG later",
    "DROP TAG early",
    "CREATE HOLD inquiry",
    "DROP HOLD inquiry",
    "ROLLBACK TO TAG early",
    "EXECUTE rollback_to_snapshot(1)",
    "SET TAG level = 'open'",
    "UNSET TAG level",
    "ALTER COLUMN id SET TAG level = 'open'",
    "SET OWNER {me}",
    "SET ACCESS MODE HYBRID",
    "OPT IN {me}",
    "OPT OUT {me}",
]

DATABASE_ALTERATIONS = [
    "SET DBPROPERTIES ('a' = 'b')",
    "SET LOCATION '{free}'",
    "SET TAG level = 'open'",
    "SET OWNER {me}",
    "SET ACCESS MODE HYBRID",
    "OPT OUT {me}",
]

REFUSED = [
    "SELECT * FROM {t}",
    "SELECT absent FROM {t}",
    "SELECT * FROM {t} FOR VERSION AS OF 'early'",
    'SELECT * FROM {d}."{name}$files"',
    "SUMMARIZE {t}",
    "EXPLAIN SELECT * FROM {t}",
    "EXPLAIN ANALYZE SELECT * FROM {t}",
    *(f"{verb} {{t}}" for verb in ("DESCRIBE", "DESC", "DESCRIBE EXTENDED", "DESCRIBE SELECT * FROM")),
    *(
        f"SHOW {what} {{t}}"
        for what in (
            "PARTITIONS",
            "COLUMNS FROM",
            "FIELDS FROM",
            "FIELDS IN",
            "TBLPROPERTIES",
            "PARTITION INDEXES ON",
        )
    ),
    *(f"SHOW CREATE {kind} {{t}}" for kind in ("TABLE", "VIEW", "MATERIALIZED VIEW")),
    *(f"SHOW {what} ON {{t}}" for what in ("GRANTS", "TAGS", "EFFECTIVE TAGS", "DATA FILTERS")),
    *(f"CREATE {kind} {{d}}" for kind in ("DATABASE", "SCHEMA", "DATABASE IF NOT EXISTS")),
    *(f"ALTER DATABASE {{d}} {change}" for change in DATABASE_ALTERATIONS),
    "ALTER SCHEMA {d} SET DBPROPERTIES ('a' = 'b')",
    "DROP DATABASE {d}",
    "DROP SCHEMA {d} CASCADE",
    "CREATE TABLE {t} (id int)",
    "CREATE TABLE IF NOT EXISTS {t} (id int)",
    "CREATE TABLE {t} AS SELECT 1 AS id",
    "CREATE TABLE logs.copy AS FROM {t}",
    "CREATE OR REPLACE TABLE {t} (id int)",
    *(f"ALTER TABLE {{t}} {change}" for change in ALTERATIONS),
    "ALTER VIEW {t} RENAME TO renamed",
    "ALTER VIEW {t} SET OWNER {me}",
    *(f"DROP {kind} {{t}}" for kind in ("TABLE", "VIEW", "MATERIALIZED VIEW", "FOREIGN TABLE")),
    "COMMENT ON TABLE {t} IS 'x'",
    "COMMENT ON COLUMN {t}.id IS 'x'",
    *(
        f"CREATE {replace}{kind} {{t}} AS SELECT 1 AS id"
        for replace in ("", "OR REPLACE ")
        for kind in ("VIEW", "MATERIALIZED VIEW")
    ),
    "REFRESH MATERIALIZED VIEW {t}",
    "INSERT INTO {t} (id) VALUES (1)",
    "DELETE FROM {t}",
    "TRUNCATE {t}",
    "UPDATE {t} SET id = 2",
    "MERGE INTO {t} t USING (SELECT 1 AS id) s ON t.id = s.id WHEN MATCHED THEN DELETE",
    "MERGE INTO {t} t USING (SELECT 9 AS id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (9)",
    "OPTIMIZE {t} REWRITE DATA USING BIN_PACK",
    "OPTIMIZE {t} REWRITE INDEX",
    "VACUUM {t}",
    "CREATE EXTERNAL TABLE {t} (id int) LOCATION '{files}'",
    "MSCK REPAIR TABLE {t}",
    "CREATE PARTITION INDEX other ON {t} (day)",
    "DROP PARTITION INDEX by_day ON {t}",
    "UNLOAD (SELECT * FROM {t}) TO '{free}' WITH (format = 'JSON')",
    "UNLOAD (SELECT 1 AS id) TO '{free}' WITH (format = 'JSON')",
    "CREATE FOREIGN TABLE {t} SERVER assets OPTIONS (table_name 'hosts')",
    "CREATE OR REPLACE FOREIGN TABLE {t} SERVER assets OPTIONS (table_name 'hosts')",
    "IMPORT FOREIGN SCHEMA main FROM SERVER assets INTO {d}",
    *(f"{verb} SERVER assets OPTIONS (path 'other.db')" for verb in ("CREATE", "ALTER")),
    *(f"{verb} USER MAPPING FOR {{me}} SERVER assets" for verb in ("CREATE", "ALTER")),
    "CREATE USER another",
    "CREATE ROLE another",
    "DROP USER keeper",
    "DROP ROLE keepers",
    "GRANT ROLE keepers TO {me}",
    "REVOKE ROLE keepers FROM keeper",
    f"CREATE POLICY another AS {POLICY}",
    f"CREATE OR REPLACE POLICY custom AS {POLICY}",
    "DROP POLICY custom",
    "GRANT POLICY admin TO {me}",
    "REVOKE POLICY custom FROM keeper",
    "GRANT SELECT ON {t} TO {me}",
    "GRANT SELECT ON {t} TO {me} GRANTED BY keeper",
    "GRANT SELECT (id) ON {t} TO {me}",
    "GRANT SELECT ON {t} USING FILTER few TO {me}",
    "GRANT ALL ON DATABASE {d} TO {me}",
    "GRANT SELECT ON TABLES TAGGED level = 'closed' TO {me}",
    "GRANT CREATE TABLE ON DATABASES TAGGED level = 'closed' TO {me}",
    "GRANT CREATE DATABASE TO {me}",
    "GRANT DATA_LOCATION_ACCESS ON LOCATION '{free}' TO {me}",
    "GRANT USAGE ON WORKGROUP team TO {me}",
    "GRANT USAGE ON SERVER assets TO {me}",
    "REVOKE SELECT ON {t} FROM keeper",
    "REVOKE ALL ON DATABASE {d} FROM keeper",
    "CREATE TAG another VALUES ('a')",
    "ALTER TAG level ADD VALUES ('more')",
    "DROP TAG level",
    "CREATE DATA FILTER another ON {t} ROWS WHERE id = 1",
    "CREATE OR REPLACE DATA FILTER few ON {t} ROWS WHERE true",
    "DROP DATA FILTER few ON {t}",
    "CREATE DATA LOCATION '{files}'",
    "REGISTER LOCATION '{files}'",
    "DROP DATA LOCATION '{free}'",
    "CREATE WORKGROUP another",
    "ALTER WORKGROUP team SET (timeout = '1 min')",
    "DROP WORKGROUP team",
    "EXPLAIN ACCESS SELECT ON {t} FOR keeper",
    "SHOW GRANTS FOR keeper",
    "SHOW QUERIES FOR keeper",
    "SHOW QUERY HISTORY FOR keeper",
    "SHOW HOLDS",
    "SHOW HOLDS ON {t}",
    "SHOW SUPPRESSIONS",
    "DROP SUPPRESSION '56571aefb5d0'",
    "SHOW RESULT '{query_id}'",
]

# These may succeed, with nothing to show or do.
EMPTY_HANDED = [
    *(f"SHOW {what}" for what in ("DATABASES", "SCHEMAS", "TABLES", "ALL TABLES", "VIEWS", "USERS", "ROLES")),
    *(
        f"SHOW {what}"
        for what in ("POLICIES", "GRANTS", "TAGS", "DATA FILTERS", "DATA LOCATIONS", "WORKGROUPS")
    ),
    *(f"SHOW {what} {{d}}" for what in ("TABLES IN", "VIEWS IN", "CREATE DATABASE", "CREATE SCHEMA")),
    "DESCRIBE DATABASE {d}",
    "USE {d}; USE logs",
    "DROP DATABASE IF EXISTS {d} CASCADE",
    *(f"DROP {kind} IF EXISTS {{t}}" for kind in ("TABLE", "VIEW", "MATERIALIZED VIEW", "FOREIGN TABLE")),
    "DROP PARTITION INDEX IF EXISTS by_day ON {t}",
    "DROP DATA FILTER IF EXISTS few ON {t}",
    "EXPLAIN ACCESS SELECT ON {t}",
    "EXPLAIN ACCESS DROP ON DATABASE {d}",
]

# The words of a command line, after `tarn --as PRINCIPAL`.
COMMAND_LINES = [
    "ingest aws_vpcflow {files}",
    "ingest aws_vpcflow -",
    "ingest aws_waf -",
    "ingest auto -",
    "replay aws_vpcflow",
    "replay aws_vpcflow --raw --dry-run",
    "sql --output {free}/out.csv FROM/**/{t}",
    "sql --workgroup team SELECT/**/1",
    "search 192.0.2.7 --table {t}",
    "search --list watched",
    "lists save watched 192.0.2.7",
    "lists show watched",
    "lists drop watched",
    "table metadata-location {t}",
    "table register {t} {metadata}",
    "table register --adopt {t} {metadata}",
    "crawl {t} {files}",
    "maintain",
    "maintain --dry-run {t}",
    "verify {t}",
    "advise {t}",
    "erase {t} --where id=1",
    "erase --where id=1 --yes",
    "policy export",
    "policy diff {policy}",
    "policy apply {policy}",
    "audit head",
    "token create {me}",
    "token revoke 0123456789abcdef",
    *(f"detect {verb}" for verb in ("run", "check", "test", "init", "once", "status")),
    "alerts list",
    "alerts show 0123",
    "alerts close 0123",
    "alerts suppress --rule any --reason why",
    "alerts suppressions",
    "alerts unsuppress 0123",
    "catalog move",
    "glue sync",
    "destinations",
    *(f"destinations {verb} soc" for verb in ("test", "failed", "retry", "discard")),
]


def statement_kinds() -> set[str]:
    """The first words of each statement that the source's tables of commands list."""
    folder = REPOSITORY / "src" / "query"
    files = [*folder.glob("*/*commands.cpp"), folder / "govern/edit.cpp", folder / "govern/inspection.cpp"]
    return {
        words
        for file in files
        for words in re.findall(r'(?:^ +|return \{)\{"([a-z ]+)",', file.read_text(), re.M)
    }
