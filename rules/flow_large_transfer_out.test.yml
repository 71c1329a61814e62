source: aws_vpcflow
cases:
  - name: To outside
    matches: true
    repeat: 3
    events:
      - >-
        2 111122223333 eni-1 10.0.0.5 203.0.113.9 40000 443 6 10 400000000 1773133200 1773133259 ACCEPT OK
  - name: To inside
    matches: false
    repeat: 3
    events:
      - >-
        2 111122223333 eni-1 10.0.0.5 10.0.0.6 40000 443 6 10 400000000 1773133200 1773133259 ACCEPT OK
