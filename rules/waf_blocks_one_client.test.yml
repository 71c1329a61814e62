source: aws_waf
cases:
  - name: One client
    matches: true
    repeat: 50
    events:
      - {timestamp: 1773133200000, action: BLOCK, httpRequest: {clientIp: 203.0.113.9, uri: /admin,
         httpMethod: GET}}
  - name: Many clients
    matches: false
    repeat: 50
    events:
      - {timestamp: 1773133200000, action: BLOCK, httpRequest: {clientIp: 203.0.113.$n, uri: /admin,
         httpMethod: GET}}
