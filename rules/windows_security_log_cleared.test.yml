source: windows
cases:
  - name: Cleared
    matches: 1
    events:
      - {TimeCreated: "2026-03-10T09:00:00Z", Channel: Security, Provider: Microsoft-Windows-Eventlog,
         EventID: 1102, Computer: pc-1, SubjectUserName: dev}
  - name: Shut down
    matches: false
    events:
      - {TimeCreated: "2026-03-10T09:00:00Z", Channel: Security, Provider: Microsoft-Windows-Eventlog,
         EventID: 1100, Computer: pc-1, SubjectUserName: dev}
