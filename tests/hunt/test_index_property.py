"""Random data, changes and conditions give the same answers with the index on, off and damaged."""

from random import Random

import pytest

from support.access.flow_twins import START, flow
from support.access.seeds import seeds
from support.index_folder import DAMAGES, index_objects
from support.lake import Lake

HOURS = 5
ADDRESSES = [f"192.0.2.{n}" for n in range(0, 250, 9)] + ["198.51.100.7", "2001:db8::1", "2001:db8:1::2"]
# What INSERT may put where ingest would not.
ODD_ADDRESSES = [
    "2001:DB8:0:0::1",
    "::ffff:192.0.2.9",
    "192.0.2.16/30",
    "192.0.2.09",
    " 192.0.2.9",
    "",
    "none",
]
NETWORKS = ["192.0.2.0/28", "192.0.2.16/28", "198.51.0.0/16", "2001:db8::/48", "::ffff:192.0.2.0/124", "::/0"]
HOSTS = [
    f"{a}{b}example.{c}" for a in ("", "www.", "WWW.a.") for b in ("", "not") for c in ("com", "org", "com.")
]
HOSTS += [
    "https://www.example.com/a",
    "example.com:443",
    "b\u00fccher.example",
    "B\u00dcCHER.example",
    ".",
    "x" * 300,
]
USERS = [
    "mira",
    "Mira",
    "kim",
    "\u212aim",
    "K\u0130M",
    "\u017fam",
    "SAM",
    "corp\\mira",
    "mira@example.com",
    "o'neil",
]
USERS += [f"user{n}" for n in range(20)]
NOTES = [
    "mira logged in",
    "Logged in: mira",
    "in",
    "--",
    "",
    "from 192.0.2.9",
    "caf\u00e9 open",
    "CAF\u00c9 open",
]


def text(value):
    return "NULL" if value is None else "'" + value.replace("'", "''") + "'"


class Story:
    """Makes the statements and the queries of one seed."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.host = "hostname"
        self.rows = 0
        self.tags = 0

    def pick(self, values):
        return text(None if self.random.random() < 0.1 else self.random.choice(values))

    def log(self):
        lines = []
        for _ in range(12):
            self.rows += 1
            ends = self.random.choices(ADDRESSES, k=2)
            lines.append(flow(self.random.randrange(HOURS), self.rows, *ends))
        return "".join(lines).encode()

    def insert(self):
        rows = []
        for _ in range(8):
            self.rows += 1
            time = START + self.random.randrange(HOURS) * 3600 + self.rows
            address, host, user = self.pick(ADDRESSES + ODD_ADDRESSES * 2), self.pick(HOSTS), self.pick(USERS)
            rows.append(
                f"(to_timestamp({time}), {{'ip': {address}}}, {host}, [{user}, {self.pick(USERS)}],"
                f" [{{'rdata': {self.pick(HOSTS + ADDRESSES)}}}], {self.pick(NOTES)})"
            )
        columns = f"ts, src_endpoint, {self.host}, users, answers, note"
        return [f"INSERT INTO aws_vpcflow ({columns}) VALUES {', '.join(rows)}"]

    def test(self):
        column, values = self.random.choice(
            [
                ("src_endpoint.ip", ADDRESSES + ODD_ADDRESSES),
                ("dst_endpoint.ip", ADDRESSES),
                (self.host, HOSTS),
                ("users[1]", USERS),
                ("answers[1].rdata", HOSTS + ADDRESSES),
                ("note", NOTES),
            ]
        )
        value, network = self.pick(values), text(self.random.choice(NETWORKS))
        several = ", ".join(self.pick(values) for _ in range(self.random.choice([2, 3, 7])))
        return self.random.choice(
            [
                *[f"{column} = {value}"] * 3,
                f"{column} IN ({several})",
                f"{column} IN (SELECT unnest([{several}]::varchar[]))",
                f"{column} IS NOT DISTINCT FROM {value}",
                f"lower({column}) = lower({value})",
                f"upper({column}) = upper({value})",
                f"{column} ILIKE {value}",
                f"{column} COLLATE NOACCENT.NOCASE = {value}",
                f"contains({network}, {column})",
                f"contains({network}, TRY_CAST({column} AS ipaddress))",
                f"TRY_CAST({column} AS ipaddress) = TRY_CAST({self.pick(ADDRESSES)} AS ipaddress)",
                f"contains(users, {self.pick(USERS)})",
                f"list_contains(list_transform(answers, lambda a: a.rdata), {value})",
                f"ts < to_timestamp({START + self.random.randrange(HOURS) * 3600})",
            ]
        )

    def condition(self, depth=2):
        form = self.random.choice(
            ["{}", "{}", "{}", "({}) OR ({})", "({}) OR ({})", "({}) AND ({})", "NOT ({})"]
        )
        if depth == 0 or form == "{}":
            return self.test()
        return form.format(self.condition(depth - 1), self.condition(depth - 1))

    def set(self, name, *choices):
        return [f"ALTER TABLE aws_vpcflow SET TBLPROPERTIES ('{name}' = '{self.random.choice(choices)}')"]

    def rename(self):
        old, self.host = self.host, self.random.choice(["domain", "place", "username"]) + "_" * self.rows
        self.rows += 1
        return [f"ALTER TABLE aws_vpcflow RENAME COLUMN {old} TO {self.host}"]

    def change(self):
        few = f"({self.condition()}) AND hash(ts) % 2 = 0"
        return self.random.choice(
            [
                self.insert,
                self.insert,
                self.rename,
                lambda: [f"DELETE FROM aws_vpcflow WHERE {few}"],
                lambda: [f"UPDATE aws_vpcflow SET {self.host} = {self.pick(HOSTS)} WHERE {few}"],
                lambda: self.set("write.update.mode", "copy-on-write", "merge-on-read"),
                lambda: self.set("tarn.index.fields", "note", "note:user", "note:address, users:domain"),
                lambda: self.set("tarn.index.words", "note", "users"),
                lambda: ["OPTIMIZE aws_vpcflow REWRITE DATA USING BIN_PACK WHERE ts < '2026-01-01 02:00'"],
                lambda: ["OPTIMIZE aws_vpcflow REWRITE INDEX"],
                lambda: ["VACUUM aws_vpcflow"],
                lambda: [
                    "ALTER TABLE aws_vpcflow DROP COLUMN users",
                    "ALTER TABLE aws_vpcflow ADD COLUMNS (users array<string>)",
                    *self.insert(),
                ],
            ]
        )()

    def query(self):
        columns = f"ts, src_endpoint.ip, {self.host}, users, answers, note"
        return f"SELECT {columns} FROM aws_vpcflow WHERE {self.condition()} ORDER BY ALL"

    def indicators(self):
        return self.random.sample([*ADDRESSES, *NETWORKS[:4], "example.com", "notexample.org", *USERS[:7]], 3)


def run_in_both(lakes, statements):
    for lake in lakes:
        lake.run("sql", ";".join(statements))


def answers(lake, queries, searches):
    """The answers, and how many files SQL opened for them."""
    script = "".join(f"SELECT {n} AS query; {query};" for n, query in enumerate(queries))
    rows, stats = lake.sql_with_stats(script)
    for values in searches:
        rows += sorted(lake.run("search", *values, "--format", "jsonl").stdout.split("\n"))
    return rows, stats["files_scanned"]


@pytest.mark.parametrize("seed", seeds(3))
def test_the_same_answers(tmp_path, seed):
    story = Story(seed)
    lakes = indexed, plain = Lake(tmp_path / "indexed"), Lake(tmp_path / "plain")

    def go_on(changes):
        log = story.log()
        for lake in lakes:
            lake.ingest("aws_vpcflow", "-", stdin=log)
        run_in_both(lakes, changes())

    def some_changes():
        return story.insert() + [statement for _ in range(5) for statement in story.change()]

    added = "hostname string, users array<string>, answers array<struct<rdata: string>>, note string"
    go_on(
        lambda: [
            f"ALTER TABLE aws_vpcflow ADD COLUMNS ({added})",
            *story.set("vacuum_max_snapshot_age_seconds", 0),
        ]
    )
    run_in_both([plain], story.set("tarn.index.enabled", "false"))
    for _ in range(2):
        go_on(some_changes)
        queries, searches = [story.query() for _ in range(30)], [story.indicators()]
        expected, files_without = answers(plain, queries, searches)
        found, files_with = answers(indexed, queries, searches)
        assert found == expected, "\n".join(f"{n}: {query}" for n, query in enumerate(queries))
        assert len(expected) > 2 * len(queries)
        assert files_with < files_without

        # The next round's changes meet the last of these.
        intact = {path: path.read_bytes() for path in index_objects(indexed)}
        for damage in story.random.sample([*DAMAGES, "lost", "swapped"], 2):
            for path, content in intact.items():
                path.write_bytes(content)
            for path in story.random.sample(sorted(intact), (len(intact) + 1) // 2):
                if damage == "lost":
                    path.unlink()
                elif damage == "swapped":
                    path.write_bytes(story.random.choice(list(intact.values())))
                else:
                    path.write_bytes(DAMAGES[damage](intact[path], story.random))
            assert answers(indexed, queries, searches)[0] == expected, damage
    indexed.run("maintain")
    indexed.run("verify")
    assert answers(indexed, queries, searches)[0] == expected
