-- CloudTrail files to hourly ZSTD Parquet, with every field that bench/generate.py writes.
SET date_time_input_format = 'best_effort', output_format_parquet_compression_method = 'zstd';
-- A row is a whole file of events, so blocks must be short.
SET max_block_size = 8;
INSERT INTO FUNCTION file('clickhouse-out/{_partition_id}.parquet', Parquet)
PARTITION BY intDiv(toUnixTimestamp(ts), 3600)
SELECT event.eventTime AS ts, untuple(event)
FROM file('logs/*.json.gz', JSONEachRow, 'Records Array(Tuple(
  eventTime DateTime, eventID String, requestID String, eventVersion String, eventType String,
  eventCategory String, eventSource String, eventName String, awsRegion String, recipientAccountId String,
  sourceIPAddress String, userAgent String, errorCode String, errorMessage String, readOnly Bool,
  managementEvent Bool, requestParameters String, responseElements String,
  resources Array(Tuple(ARN String, accountId String, type String)),
  userIdentity Tuple(accessKeyId String, accountId String, arn String, principalId String, type String,
                     userName String),
  tlsDetails Tuple(cipherSuite String, clientProvidedHostHeader String, tlsVersion String)))')
ARRAY JOIN Records AS event
