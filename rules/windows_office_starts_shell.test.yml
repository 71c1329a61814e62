source: windows
cases:
  - name: From Word
    matches: 1
    events:
      - {TimeCreated: "2026-03-10T09:00:00Z", Channel: Microsoft-Windows-Sysmon/Operational,
         Provider: Microsoft-Windows-Sysmon, EventID: 1, Computer: pc-1,
         ParentImage: 'C:\Office\WINWORD.EXE', Image: 'C:\Windows\System32\cmd.exe'}
  - name: From an installer
    matches: false
    events:
      - {TimeCreated: "2026-03-10T09:00:00Z", Channel: Microsoft-Windows-Sysmon/Operational,
         Provider: Microsoft-Windows-Sysmon, EventID: 1, Computer: pc-1, ParentImage: 'C:\Office\setup.exe',
         Image: 'C:\Windows\System32\cmd.exe'}
