from dataclasses import dataclass
from pathlib import Path

import pytest

from sources.events import SOURCES, cases, stored_events
from support.lake import Lake


@dataclass
class Ingested:
    source: str
    folder: Path
    lake: Lake
    summary: dict
    events: list


@pytest.fixture(scope="session")
def ingested(request, tmp_path_factory):
    """Ingests one source's logs, once: our own samples or the corpus."""
    done = {}

    def ingest(origin, source):
        if (origin, source) not in done:
            if origin == "corpus":
                folder = request.getfixturevalue("corpus") / "logs" / source
            else:
                folder = tmp_path_factory.mktemp("samples")
                for case in cases(source):
                    (folder / f"{case.name}.log").write_text(case.input)
            lake = Lake(tmp_path_factory.mktemp("lake"))
            status = 3 if (origin, source) == ("corpus", "aws_vpcflow") else 0
            summary = lake.ingest(source, folder, status=status)
            done[origin, source] = Ingested(source, folder, lake, summary, stored_events(lake, source))
        return done[origin, source]

    return ingest


@pytest.fixture(
    params=[(origin, source) for origin in ("samples", "corpus") for source in SOURCES], ids="-".join
)
def logs(request, ingested):
    return ingested(*request.param)
