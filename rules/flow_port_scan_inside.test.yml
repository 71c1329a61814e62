source: aws_vpcflow
cases:
  - name: Many ports
    matches: true
    repeat: 25
    events:
      - >-
        2 111122223333 eni-1 10.0.0.5 10.0.0.6 40000 $n 6 10 40 1773133200 1773133259 REJECT OK
  - name: One port
    matches: false
    repeat: 25
    events:
      - >-
        2 111122223333 eni-1 10.0.0.5 10.0.0.6 40000 22 6 10 40 1773133200 1773133259 REJECT OK
