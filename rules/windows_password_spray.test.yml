source: windows
cases:
  - name: Many users
    matches: true
    repeat: 10
    events:
      - {TimeCreated: "2026-03-10T09:00:00Z", Channel: Security,
         Provider: Microsoft-Windows-Security-Auditing, EventID: 4625, Computer: pc-1,
         TargetUserName: user$n, IpAddress: 192.0.2.7}
  - name: One user
    matches: false
    repeat: 10
    events:
      - {TimeCreated: "2026-03-10T09:00:00Z", Channel: Security,
         Provider: Microsoft-Windows-Security-Auditing, EventID: 4625, Computer: pc-1, TargetUserName: dev,
         IpAddress: 192.0.2.7}
