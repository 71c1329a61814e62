import pytest

HEADER = "start srcaddr dstaddr dstport bytes action\n"
MIDNIGHT = 1767225600  # 2026-01-01


@pytest.fixture
def flows(tmp_path):
    """A file of flow logs with one record in each of 24 hours."""
    path = tmp_path / "flows.log"
    lines = [
        f"{MIDNIGHT + 3600 * hour} 192.0.2.{hour} 198.51.100.1 443 {hour} ACCEPT\n" for hour in range(24)
    ]
    path.write_text(HEADER + "".join(lines))
    return path


@pytest.fixture
def loaded(lake, flows):
    """A lake that holds `flows`."""
    lake.ingest("aws_vpcflow", flows)
    return lake
