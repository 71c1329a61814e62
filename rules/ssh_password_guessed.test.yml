source: syslog
cases:
  - name: Failures, then a login
    matches: true
    repeat: 10
    events:
      - >-
        2026-03-10T09:00:00Z web-1 sshd[42]: Failed password for root from 203.0.113.9 port 50022 ssh2
      - >-
        2026-03-10T09:01:00Z web-1 sshd[42]: Accepted password for root from 203.0.113.9 port 50022 ssh2
  - name: Too few failures
    matches: false
    repeat: 9
    events:
      - >-
        2026-03-10T09:00:00Z web-1 sshd[42]: Failed password for root from 203.0.113.9 port 50022 ssh2
      - >-
        2026-03-10T09:01:00Z web-1 sshd[42]: Accepted password for root from 203.0.113.9 port 50022 ssh2
