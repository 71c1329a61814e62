source: windows
cases:
  - name: Deleted
    matches: 1
    events:
      - {TimeCreated: "2026-03-10T09:00:00Z", Channel: Microsoft-Windows-Sysmon/Operational,
         Provider: Microsoft-Windows-Sysmon, EventID: 1, Computer: pc-1,
         CommandLine: vssadmin.exe Delete Shadows /All}
  - name: Listed
    matches: false
    events:
      - {TimeCreated: "2026-03-10T09:00:00Z", Channel: Microsoft-Windows-Sysmon/Operational,
         Provider: Microsoft-Windows-Sysmon, EventID: 1, Computer: pc-1,
         CommandLine: vssadmin.exe List Shadows /All}
