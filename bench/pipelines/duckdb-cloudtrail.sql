-- CloudTrail files to hourly ZSTD Parquet, with every field that bench/generate.py writes.
SET preserve_insertion_order = false;
COPY (
  WITH events AS (
    SELECT unnest(Records, max_depth := 2)
    FROM read_json('logs/*.json.gz', records = true, format = 'unstructured', columns = {Records: 'STRUCT(
      eventTime TIMESTAMP, eventID VARCHAR, requestID VARCHAR, eventVersion VARCHAR, eventType VARCHAR,
      eventCategory VARCHAR, eventSource VARCHAR, eventName VARCHAR, awsRegion VARCHAR,
      recipientAccountId VARCHAR, sourceIPAddress VARCHAR, userAgent VARCHAR, errorCode VARCHAR,
      errorMessage VARCHAR, readOnly BOOLEAN, managementEvent BOOLEAN, requestParameters JSON,
      responseElements JSON, resources STRUCT(ARN VARCHAR, accountId VARCHAR, type VARCHAR)[],
      userIdentity STRUCT(accessKeyId VARCHAR, accountId VARCHAR, arn VARCHAR, principalId VARCHAR,
                          type VARCHAR, userName VARCHAR),
      tlsDetails STRUCT(cipherSuite VARCHAR, clientProvidedHostHeader VARCHAR, tlsVersion VARCHAR))[]'}))
  SELECT * RENAME (eventTime AS ts), epoch_ms(eventTime) // 3600000 AS hour FROM events
) TO 'duckdb-out' (FORMAT parquet, PARTITION_BY (hour), COMPRESSION zstd);
