title: Web firewall blocks one client again and again
id: 64ec81f9-1ce2-400f-8105-a2c3522b7bab
author: The Tarn project
description: A scanner or a person is trying attacks on the site.
level: low
tags: [attack.reconnaissance, attack.t1595.002]
falsepositives: [Your own vulnerability scanner]
correlation:
  type: event_count
  rules: [waf_blocked_request]
  group-by: [src_endpoint.ip]
  timespan: 15m
  condition: {gte: 50}
---
name: waf_blocked_request
logsource: {product: tarn, service: aws_waf}
detection:
  selection:
    action_id: 2
  condition: selection
