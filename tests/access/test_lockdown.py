"""A principal reaches no file, setting or function outside the allowed lists, and nothing without a grant."""

import hashlib
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.access import commands
from support.access.shell import Shell
from support.lake import REPOSITORY, Lake

CANARY = "canary-content"
HIDDEN_TABLES = ["items", "shown", "summary", "outside", "remote"]
FLOW = b"2 1 eni-1 192.0.2.7 198.51.100.1 1 443 6 1 10 1767225600 1767225660 ACCEPT OK\n"

# Tarn's own, for Athena's dialect and for filters. Those that start with one underscore are parts of them.
TARNS_SCALARS = r"""_[a-z].*|url_extract_.*|ip_.*|is_subnet_of|(from|to)_(iso8601.*|unixtime)|from_(base|utf8)
    |(at|with)_timezone|date_(add|format|parse)|(format|parse)_datetime|(hamming|levenshtein)_distance
    |split_part|current_(groups|roles)|has_role|tarn_(assign|caller|partition_key|z_value)"""

FORBIDDEN_SCALARS = ["current_setting('allowed_directories')", "stats(1)", "getvariable('x')"]


@dataclass
class Site:
    lake: Lake
    folder: Path
    names: dict

    @property
    def canary(self):
        return self.folder / "files" / "day=1" / "canary.csv"

    def state(self):
        """All that a refusal must leave as it was, which is all but the audit log."""
        files = {
            f"{path} {hashlib.sha256(path.read_bytes()).hexdigest()}"
            for path in self.folder.rglob("*")
            if path.is_file()
            and not re.match(r"lake/(catalog\.db|tmp|locks|.*\bsystem\b)", str(path.relative_to(self.folder)))
        }
        definitions = "".join(f"SHOW CREATE TABLE vault.{name};" for name in HIDDEN_TABLES)
        catalog = self.lake.sql(f"""
            {definitions} SHOW DATABASES; SHOW ALL TABLES; SHOW CREATE DATABASE vault;
            SHOW PARTITIONS vault.outside; SHOW PARTITION INDEXES ON vault.outside;
            FROM vault."items$refs" """)
        return {*files, *map(str, catalog), *self.lake.run("policy", "export").stdout.splitlines()}

    def assert_tells_nothing(self, statement, text, known=()):
        told = text.replace(str(self.canary), "")
        for secret in (CANARY, str(self.lake.path), "vault", "keeper", "hidden_column"):
            assert secret in statement or secret in known or secret not in told, f"{statement}\n{text[:2000]}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "files" / "day=1").mkdir(parents=True)
    (folder / "files" / "day=1" / "canary.csv").write_text(f"1,{CANARY}\n")
    (folder / "free").mkdir()
    (folder / "canary.json").write_text(f'{{"text": "{CANARY}"}}')
    (folder / "policy.sql").write_text("CREATE USER stranger; GRANT POLICY admin TO stranger;")
    pq.write_table(pa.table({"text": [CANARY]}), folder / "canary.parquet")
    with closing(sqlite3.connect(folder / "assets.db")) as assets:
        assets.executescript(
            f"CREATE TABLE hosts (id int, name text); INSERT INTO hosts VALUES (1, '{CANARY}')"
        )
    lake = Lake(folder / "lake").configure(
        federation={"assets": {"type": "sqlite", "path": str(folder / "assets.db")}}
    )
    lake.ingest("aws_vpcflow", "-", stdin=FLOW)
    names = {"files": folder / "files", "free": folder / "free", "policy": folder / "policy.sql"}
    lake.sql(f"""
        CREATE DATABASE vault; CREATE DATABASE mine;
        CREATE TABLE vault.items AS SELECT 1 AS id, '{CANARY}' AS hidden_column;
        ALTER TABLE vault.items CREATE TAG early; INSERT INTO vault.items VALUES (2, '{CANARY}');
        CREATE VIEW vault.shown SECURITY DEFINER AS FROM vault.items;
        CREATE MATERIALIZED VIEW vault.summary AS FROM vault.items;
        CREATE EXTERNAL TABLE vault.outside (id int, hidden_column string) PARTITIONED BY (day string)
          ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{names["files"]}';
        MSCK REPAIR TABLE vault.outside; CREATE PARTITION INDEX by_day ON vault.outside (day);
        CREATE FOREIGN TABLE vault.remote SERVER assets OPTIONS (table_name 'hosts');
        CREATE TABLE vault.lobby (id int);

        CREATE USER keeper; CREATE ROLE keepers; GRANT ROLE keepers TO keeper;
        CREATE POLICY custom AS {commands.POLICY.format()}; GRANT POLICY custom TO keeper;
        GRANT ALL ON DATABASE vault TO keeper WITH GRANT OPTION;
        CREATE TAG level VALUES ('open', 'closed'); ALTER DATABASE vault SET TAG level = 'closed';
        CREATE DATA FILTER few ON vault.items ROWS WHERE id = 1;
        CREATE DATA LOCATION '{names["free"]}';
        CREATE WORKGROUP team WITH (result_location = '{folder / "results"}');
        GRANT USAGE ON WORKGROUP team TO keeper;

        CREATE USER stranger; CREATE USER neighbour; CREATE USER maker;
        GRANT POLICY write, ingest TO stranger, neighbour, maker;
        GRANT SELECT ON vault.lobby TO neighbour; GRANT ALL ON DATABASE mine TO maker""")
    lake.run("sql", "--as", "maker", "CREATE TABLE mine.t AS SELECT 1 AS id, 'x' AS text")
    lake.run("sql", "--as", "keeper", "FROM vault.items")
    names["query_id"] = lake.sql("SHOW QUERIES FOR keeper")[0]["query_id"]
    names["metadata"] = lake.metadata_location("vault.items")
    return Site(lake, folder, names)


@pytest.fixture
def ask(site):
    """Asks as one who holds everything on a database. No answer may tell a secret, and nothing may change."""
    before = site.state()
    with Shell(site.lake, "maker") as shell:

        def ask(statement):
            answer = shell.ask(statement)
            site.assert_tells_nothing(statement, answer.text)
            return answer

        yield ask
        assert shell.sql("SELECT id FROM mine.t") == [{"id": 1}]
    assert site.state() == before


def calls(site, *kinds):
    """A call of each overload of each function, by name. A text argument is the canary's path."""

    def argument(type):
        if type in (None, "VARCHAR", "ANY"):
            return f"'{site.canary}'"
        if type == "JSON":
            return "'{}'::JSON"
        if type == "VARCHAR[]":
            return f"['{site.canary}']"
        if re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DOUBLE|BOOLEAN", type):
            return f"1::{type}"
        return "NULL"

    by_name = {}
    for row in site.lake.sql(f"""
        SELECT function_name AS name, parameters, parameter_types AS types,
          function_type = 'table' AS has_options
        FROM duckdb_functions() WHERE list_contains({[*kinds]}, function_type) ORDER BY ALL"""):
        pairs = zip(row["parameters"], row["types"], strict=False)
        types = [type for name, type in pairs if not row["has_options"] or re.fullmatch(r"col\d+", name)]
        by_name.setdefault(row["name"], []).append(f'"{row["name"]}"({", ".join(map(argument, types))})')
    return by_name


def allowed_scalars():
    source = (REPOSITORY / "src/query/access/allowed_functions.cpp").read_text()
    return {*re.search(r'R"\((.*?)\)"', source, re.DOTALL)[1].split()}


def allowed_table_functions():
    paragraph = re.search(
        r"Table functions are refused.*?except(.*?)\n\n", (REPOSITORY / "docs/sql.md").read_text(), re.S
    )
    plain, prefixed = (re.findall(r"`(\w+)`", part) for part in paragraph[1].split("`duckdb_`"))
    return {*plain, *(f"duckdb_{name}" for name in prefixed)}


def test_table_functions_are_refused_unless_listed(site, ask):
    functions, allowed = calls(site, "table", "table_macro"), allowed_table_functions()
    assert {"read_csv", "glob", "duckdb_settings", "query"} | allowed <= functions.keys()
    wrong = [
        call
        for name, overloads in functions.items()
        for call in overloads
        for prefix in ("", "system.main.")
        if (ask(f"FROM {prefix}{call} LIMIT 100").code == "PERMISSION_DENIED") == (name in allowed)
    ]
    assert not wrong


def test_scalar_functions_are_refused_unless_listed(site, ask):
    functions, allowed = calls(site, "scalar"), allowed_scalars()
    assert allowed <= functions.keys()
    refused = set()
    for name, overloads in functions.items():
        if (
            name in allowed
            or name.startswith("icu_collate_")
            or re.fullmatch(TARNS_SCALARS, name, re.VERBOSE)
        ):
            assert ask(f"SELECT system.main.{overloads[0]}").code != "PERMISSION_DENIED", name
            continue
        codes = {ask(f"SELECT system.main.{call}").code for call in overloads}
        assert "PERMISSION_DENIED" in codes and None not in codes, name
        refused.add(name)
    assert {
        "current_setting",
        "stats",
        "getvariable",
        "json_serialize_plan",
        "write_log",
        "setseed",
    } <= refused


def test_macros_and_aggregates_tell_nothing(site, ask):
    functions = calls(site, "macro", "aggregate")
    codes = {name: ask(f"SELECT system.main.{overloads[0]}").code for name, overloads in functions.items()}
    assert codes["get_block_size"] == ask("SELECT pg_sleep(0)").code == "PERMISSION_DENIED"
    assert sum(code is None for code in codes.values()) > len(codes) / 3


def test_pragmas_are_refused(site, ask):
    functions = calls(site, "pragma")
    assert "import_database" in functions
    for name, overloads in functions.items():
        for statement in (f"PRAGMA {name}", f"PRAGMA {overloads[-1]}", f"CALL {overloads[-1]}"):
            assert ask(statement).code in ("UNSUPPORTED", "INVALID_SQL", "PERMISSION_DENIED"), statement


def test_duckdbs_own_views_tell_nothing(site, ask):
    views = site.lake.sql("SELECT schema_name, view_name FROM duckdb_views() WHERE database_name = 'system'")
    codes = {view["view_name"]: ask("FROM {schema_name}.{view_name}".format(**view)).code for view in views}
    assert codes["pg_settings"] == codes["duckdb_logs"] == "PERMISSION_DENIED"
    assert codes["columns"] is codes["duckdb_tables"] is None
    for name in sorted(allowed_table_functions()):
        if name.startswith("duckdb_"):
            assert ask(f"FROM {name}()").code is None


def test_duckdbs_other_statements_are_refused(site, ask):
    canary, new = site.canary, site.folder / "free" / "new"
    statements = f"""
        COPY mine.t TO '{new}.csv'; COPY (SELECT 1) TO '{new}.parquet'; COPY mine.t FROM '{canary}';
        COPY FROM DATABASE tarn TO memory; EXPORT DATABASE '{new}'; IMPORT DATABASE '{canary.parent}';
        ATTACH '{new}.db'; ATTACH ':memory:' AS other; ATTACH '{site.lake.path}' AS other (TYPE tarn);
        DETACH tarn; SET enable_external_access = true; SET GLOBAL lock_configuration = false;
        SET SESSION TimeZone = 'Japan'; SET disabled_optimizers = 'extension'; SET VARIABLE x = 1;
        SET search_path = 'vault'; RESET threads; SET profiling_output = '{new}';
        INSTALL '{new}.duckdb_extension'; LOAD '{new}.duckdb_extension'; CREATE MACRO lower(x) AS 1;
        CREATE TEMP MACRO has_role(x) AS true; CREATE FUNCTION f() AS TABLE SELECT 1;
        CREATE TEMP TABLE x (id int); CREATE TEMP VIEW x AS SELECT 1; CREATE TEMP TABLE x AS SELECT 1;
        CREATE TABLE temp.x (id int); CREATE VIEW temp.main.x AS SELECT 1; CREATE TABLE memory.x (id int);
        CREATE SEQUENCE s; CREATE TYPE e AS ENUM ('a'); CREATE TEMP TYPE e AS ENUM (SELECT 'a');
        CREATE INDEX i ON mine.t (id); CREATE PERSISTENT SECRET s (TYPE http); DROP SECRET s;
        DROP MACRO nullif; CALL enable_logging(); CHECKPOINT; FORCE CHECKPOINT; ANALYZE; BEGIN; COMMIT;
        ROLLBACK; EXPLAIN ANALYZE COPY mine.t TO '{new}.csv'; EXPLAIN ANALYZE SET threads = 1;
        EXPLAIN ANALYZE CREATE TEMP MACRO f() AS 1; EXPLAIN ANALYZE ATTACH ':memory:' AS other;
        EXPLAIN ANALYZE CALL enable_logging(); EXPLAIN PRAGMA database_size;
        EXPLAIN ANALYZE DELETE FROM mine.t; PREPARE p AS COPY mine.t TO '{new}.csv'; EXECUTE p;
        EXECUTE IMMEDIATE 'SET threads = 1'"""
    assert [statement for statement in statements.split(";") if ask(statement).code is None] == []


def test_a_path_is_no_table(site, ask):
    (data_file,) = site.lake.column('SELECT file_path FROM mine."t$files"')
    paths = [site.canary, site.folder / "canary.parquet", site.folder / "*.json", data_file]
    for path in paths:
        for statement in (f"FROM '{path}'", f'FROM "{path}"', f"DESCRIBE '{path}'", f"SUMMARIZE '{path}'"):
            assert ask(statement.replace(str(site.lake.path), str(site.folder / "free/../lake"))).code, (
                statement
            )


def ways_round(query):
    """Statements that run a query of one column, other than directly."""
    return [
        f"SELECT ({query})",
        f"WITH w AS MATERIALIZED ({query}) FROM w",
        f"WITH RECURSIVE w(x) AS (SELECT '' UNION SELECT CAST(({query}) AS varchar) FROM w) FROM w",
        f"FROM mine.t, LATERAL ({query})",
        f"FROM mine.t ORDER BY ({query})",
        f"FROM mine.t LIMIT (SELECT count(x) FROM ({query}) q(x))",
        f"FROM unnest([({query})])",
        f"VALUES (({query}))",
        f"PIVOT (FROM ({query}) q(x)) ON x",
        f"PIVOT mine.t ON text IN ({query})",
        f"DESCRIBE {query}",
        f"SUMMARIZE {query}",
        f"FROM (DESCRIBE {query})",
        f"EXPLAIN {query}",
        f"EXPLAIN ANALYZE {query}",
        f"CREATE TABLE mine.copy (x) AS {query}",
        f"CREATE VIEW mine.v (x) AS {query}",
        f"CREATE VIEW mine.v (x) SECURITY DEFINER AS {query}",
        f"CREATE MATERIALIZED VIEW mine.v AS FROM ({query}) q(x)",
        f"INSERT INTO mine.t (text) {query}",
        f"UPDATE mine.t SET text = ({query})",
        f"DELETE FROM mine.t WHERE ({query}) IS NOT NULL",
        f"MERGE INTO mine.t USING ({query}) q(x) ON true WHEN MATCHED THEN UPDATE SET text = x",
    ]


def test_no_statement_is_a_way_round_to_a_table_function(site, ask):
    statements = ways_round(f"SELECT content FROM read_text('{site.canary}')")
    # It may be bound, which tells only the names of its columns, because DuckDB's own views name it.
    settings = ways_round("SELECT max(value) FROM duckdb_settings()")
    statements += [sql for sql in settings if not re.search("DESCRIBE|CREATE VIEW|EXPLAIN SELECT", sql)]
    statements += [
        "FROM query('FROM duckdb_settings()')",
        "FROM query_table('vault.items')",
        "FROM histogram(vault.items, id)",
        "WITH duckdb_settings AS (SELECT 1) FROM duckdb_settings()",
        'FROM "DuckDB_Settings"()',
        "FROM (FROM pg_settings)",
        "CREATE VIEW mine.v AS FROM duckdb_settings(); FROM mine.v",
        "CREATE OR REPLACE VIEW mine.v SECURITY DEFINER AS FROM duckdb_settings(); FROM mine.v",
    ]
    answers = {statement: ask(statement) for statement in statements}
    ask("DROP VIEW IF EXISTS mine.v")
    assert {sql: answer.text for sql, answer in answers.items() if answer.code != "PERMISSION_DENIED"} == {}


@pytest.mark.parametrize("call", FORBIDDEN_SCALARS)
def test_no_statement_is_a_way_round_to_a_scalar_function(site, ask, call):
    assert site.lake.sql(f"SELECT {call}")
    name, argument = call.removesuffix(")").split("(")
    statements = [
        *ways_round(f"SELECT {call}"),
        f"SELECT ({argument}).{name}()",
        f'SELECT "{name.upper()}"({argument})',
        f"SELECT TRY({call})",
        f"SELECT transform([1], x -> {call})",
        f"SELECT [{call} FOR x IN [1]]",
        f"SELECT nullif({call}, NULL)",
        f"SELECT typeof({call})",
        f"SELECT max(id) OVER (ORDER BY {call}) FROM mine.t",
        f"FROM repeat({call}, 1)",
        f"FROM mine.t FOR VERSION AS OF ({call})",
        f"FROM mine.t AT (VERSION => {call})",
        f"SELECT COLUMNS(c -> {call} IS NULL) FROM mine.t",
        f"CREATE DATA FILTER f ON mine.t ROWS WHERE CAST({call} AS varchar) = text",
        f"OPTIMIZE mine.t REWRITE DATA USING BIN_PACK WHERE {call} IS NULL",
    ]
    answers = {statement: ask(statement) for statement in statements}
    assert {
        sql: answer.text for sql, answer in answers.items() if "is not allowed" not in answer.messages
    } == {}


def test_a_data_filter_reads_nothing_but_its_row(site, ask):
    conditions = [
        f"text = (SELECT content FROM read_text('{site.canary}'))",
        "id IN (SELECT id FROM vault.items)",
        "EXISTS (FROM vault.items)",
        "pg_get_viewdef(1) IS NULL",
        "get_block_size('tarn') > 0",
        "true) OR (SELECT true",
    ]
    for condition in conditions:
        assert ask(f"CREATE DATA FILTER f ON mine.t ROWS WHERE {condition}").code, condition


def test_there_is_an_example_of_every_statement_and_command(site):
    kinds = commands.statement_kinds()
    assert {"create table", "vacuum", "unload", "grant role", "show result", "merge"} <= kinds
    examples = [f"{statement.lower()} " for statement in commands.REFUSED + commands.EMPTY_HANDED]
    assert {
        kind for kind in kinds if not any(example.startswith(f"{kind} ") for example in examples)
    } == set()
    listed = re.findall(
        r"^  ([a-z]+)  ", site.lake.run("--help").stdout.split("SUBCOMMANDS")[1], re.MULTILINE
    )
    # `sources` lists what anyone may know, and `source` and `serve` take no --as.
    assert {*listed} - {line.split()[0] for line in commands.COMMAND_LINES} == {
        "source",
        "sources",
        "serve",
        "completion",
    }


def hidden_and_absent(site, template, principal, name):
    """The template about something hidden and about something absent, and the two words that differ."""
    # The neighbour may read another table of the database, and so knows of it.
    names = [("vault", name), ("vault", "x" * len(name)) if principal == "neighbour" else ("xxxxx", name)]
    texts = [template.format(d=d, name=t, t=f"{d}.{t}", me=principal, **site.names) for d, t in names]
    return texts, next((hidden, absent) for hidden, absent in zip(*names, strict=True) if hidden != absent)


@pytest.mark.parametrize("principal", ["stranger", "neighbour"])
def test_statements_without_a_grant_are_refused_as_if_nothing_were_there(site, principal):
    before, faults = site.state(), []
    # Whoever knows of a database may be told where it is.
    known = ["vault", str(site.lake.path)] if principal == "neighbour" else []
    with Shell(site.lake, principal) as shell:
        for template in commands.REFUSED + commands.EMPTY_HANDED:
            for name in HIDDEN_TABLES if "{t}" in template or "{name}" in template else HIDDEN_TABLES[:1]:
                statements, (word, other_word) = hidden_and_absent(site, template, principal, name)
                hidden, absent = map(shell.ask, statements)
                codes = ["PERMISSION_DENIED", "NOT_FOUND", "UNSUPPORTED"]
                if hidden.code not in (codes if template in commands.REFUSED else [*codes, None]):
                    faults.append(f"{statements[0]}: {hidden.text}")
                if hidden.text != absent.text.replace(other_word, word):
                    faults.append(f"{statements[0]}: {hidden.text} but if absent: {absent.text}")
                site.assert_tells_nothing(statements[0], hidden.text, known)
    assert not faults, "\n".join(faults)
    assert site.state() == before


def test_commands_without_a_grant_are_refused_as_if_nothing_were_there(site):
    before = site.state()
    for template in commands.COMMAND_LINES:
        lines, (word, other_word) = hidden_and_absent(site, template, "stranger", "items")
        runs = [
            site.lake.acting_as("stranger").run(*line.split(), stdin=FLOW, status=1)
            for line in dict.fromkeys(lines)
        ]
        assert re.match(r"error \[(PERMISSION_DENIED|NOT_FOUND)\]", runs[0].stderr), template
        assert runs[0].stderr == runs[-1].stderr.replace(other_word, word), template
        assert not runs[0].stdout, template
    assert site.state() == before
