def test_each_commit_can_be_read_by_its_id_and_by_its_time(lake):
    for number in range(3):
        lake.ingest("aws_vpcflow", "-", stdin=f"start bytes\n1767225600 {10**number}\n".encode())
    history = lake.sql('FROM "aws_vpcflow$history" ORDER BY made_current_at')
    total = "SELECT sum(traffic.bytes) FROM aws_vpcflow"
    by_id = [f"{total} FOR VERSION AS OF {entry['snapshot_id']}" for entry in history]
    by_time = [f"{total} FOR TIMESTAMP AS OF TIMESTAMP '{entry['made_current_at']}'" for entry in history]
    for queries in (by_id, by_time):
        assert lake.value(f"SELECT [({'), ('.join(queries)})]") == [1, 11, 111]
    assert lake.value(f"{by_time[1]} - INTERVAL 1 MILLISECOND") == 1
    files = f'SELECT count(*) FROM "aws_vpcflow$files" FOR VERSION AS OF {history[1]["snapshot_id"]}'
    assert lake.value(files) == 2
