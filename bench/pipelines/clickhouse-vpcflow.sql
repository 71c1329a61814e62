-- Version 2 flow logs to hourly ZSTD Parquet.
SET format_csv_delimiter = ' ', input_format_csv_skip_first_lines = 1,
    input_format_csv_allow_whitespace_or_tab_as_delimiter = 1,
    output_format_parquet_compression_method = 'zstd';
INSERT INTO FUNCTION file('clickhouse-out/{_partition_id}.parquet', Parquet)
PARTITION BY intDiv(toUnixTimestamp(ts), 3600)
SELECT *
FROM file('logs/*.log.gz', CSV, 'version Int32, account String, interface String, srcaddr String,
  dstaddr String, srcport Int32, dstport Int32, protocol Int32, packets Int64, bytes Int64, ts DateTime,
  until DateTime, action String, status String')
