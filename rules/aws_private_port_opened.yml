title: Database or login port opened to the internet
id: feccc298-7f8d-408e-9a08-0457cb967aaf
author: The Tarn project
description: A security group now lets a public address reach a port that is meant for insiders.
level: high
tags: [attack.defense-evasion, attack.t1562.007]
falsepositives: [A bastion host]
table: aws_cloudtrail
sql: |
  SELECT ts, actor.user.uid AS principal, src_endpoint.ip AS address,
         json_extract_scalar(api.request.data, '$.groupId') AS security_group
  FROM new_events
  WHERE api.operation = 'AuthorizeSecurityGroupIngress' AND api.response.error IS NULL
    AND any_match(json_extract(api.request.data, '$.ipPermissions.items[*]'), rule ->
          any_match(ARRAY[22, 1433, 3306, 3389, 5432, 6379, 9200, 27017], port ->
            port BETWEEN coalesce(TRY_CAST(json_extract_scalar(rule, '$.fromPort') AS integer), 0)
                     AND coalesce(TRY_CAST(json_extract_scalar(rule, '$.toPort') AS integer), 65535))
          AND any_match(json_extract_string(rule, '$..cidrIp') || json_extract_string(rule, '$..cidrIpv6'),
                network -> NOT regexp_like(network, '^(10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.|f[cd])')))
alert:
  dedup: [security_group]
