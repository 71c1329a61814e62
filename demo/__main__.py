"""Writes sample logs, ingests them into a fresh lake, and follows the intrusion through them."""

import argparse
import shlex
import shutil
import subprocess
import textwrap
from pathlib import Path

from demo.intrusion import INTRUDER
from demo.logs import write_logs
from demo.story import STORY

CONSOLE_USER = """CREATE USER admin; GRANT POLICY admin TO admin; GRANT ALL ON DATABASE logs TO admin;
GRANT SELECT ON DATABASE system TO admin;
GRANT INSERT ON system.alerts TO admin; GRANT INSERT ON system.alert_suppressions TO admin"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="demo", description=__doc__)
    parser.add_argument("--tarn", required=True, help="the program")
    parser.add_argument("folder", type=Path, help="its subfolders logs and lake are replaced")
    args = parser.parse_args()
    logs, lake = args.folder / "logs", args.folder / "lake"
    for folder in (logs, lake):
        if folder.exists():
            shutil.rmtree(folder)
    tarn = [args.tarn, "--lake", str(lake)]

    records = write_logs(logs)
    print(
        f"One day at a small online shop: {sum(records.values()):,} records from {len(records)} AWS services."
    )

    def show(*words: str) -> None:
        print(f"\n$ tarn {shlex.join(words)}", flush=True)
        subprocess.run([*tarn, *words], check=True)

    # Live detection starts from what the lake has at its first pass.
    show("detect", "init")
    subprocess.run([*tarn, "detect", "once"], check=True, capture_output=True)
    for source in records:
        show("ingest", source, str(logs / source))

    print("\nThe starter rules look at what has arrived, as `tarn serve` would on each commit.")
    show("detect", "once")
    show("alerts", "list")
    print("\nOne address runs through them. Where else has it been?")
    show("search", "--summary", INTRUDER)

    for number, step in enumerate(STORY, 1):
        print(f"\n{number}. {step.question}\n\n{textwrap.indent(step.sql, '   ')}\n", flush=True)
        caller = ["--as", step.principal] if step.principal else []
        subprocess.run([*tarn, *caller, "sql", step.sql, "--format", "table"], check=True)

    subprocess.run([*tarn, "sql", CONSOLE_USER], check=True, capture_output=True)
    print("\nTo explore further:\n")
    print(f"  export TARN_LAKE={shlex.quote(str(lake))}")
    print(f"  {args.tarn} search {INTRUDER}")
    print(f"  {args.tarn} sql 'SHOW TABLES'")
    print(f"  {args.tarn} sql 'DESCRIBE aws_cloudtrail'")
    print(f"  {args.tarn} sql    # a shell with history and completion")
    print("\nTo open the console on this lake, run this and follow the link that it prints:\n")
    print(f"  {shlex.join([*tarn, 'serve', '--sign-in', 'admin'])}")


if __name__ == "__main__":
    main()
