-- Version 2 flow logs to hourly ZSTD Parquet.
SET preserve_insertion_order = false;
COPY (
  SELECT * EXCLUDE (first_second, last_second), to_timestamp(first_second) AS ts,
         to_timestamp(last_second) AS until, first_second // 3600 AS hour
  FROM read_csv('logs/*.log.gz', auto_detect = false, header = true, delim = ' ', nullstr = '-', columns = {
    version: 'INTEGER', account: 'VARCHAR', interface: 'VARCHAR', srcaddr: 'VARCHAR', dstaddr: 'VARCHAR',
    srcport: 'INTEGER', dstport: 'INTEGER', protocol: 'INTEGER', packets: 'BIGINT', bytes: 'BIGINT',
    first_second: 'BIGINT', last_second: 'BIGINT', action: 'VARCHAR', status: 'VARCHAR'})
) TO 'duckdb-out' (FORMAT parquet, PARTITION_BY (hour), COMPRESSION zstd);
