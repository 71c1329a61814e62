title: AWS user seen at a new address
id: e653362c-d67c-449a-9675-94452f9833eb
author: The Tarn project
description: An IAM user called AWS from an address that it has not used for 90 days.
level: low
tags: [attack.initial-access, attack.t1078.004]
falsepositives: [Travel, a new office or build host]
table: aws_cloudtrail
sql: |
  SELECT ts, actor.user.name AS account, src_endpoint.ip AS address
  FROM new_events
  WHERE actor.user.type = 'IAMUser' AND src_endpoint.ip IS NOT NULL
first_seen: {by: [account, address], within: 90d, learn: 2h}
