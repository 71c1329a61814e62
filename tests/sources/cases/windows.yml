named_only: true
corpus: {records: 4034}

cases:
  logons:
    input: |
      {"TimeCreated":"2026-03-01T10:00:01.250Z","Hostname":"srv1.example.com","Channel":"Security","SourceName":"Microsoft-Windows-Security-Auditing","EventID":4624,"RecordNumber":7613465324,"Keywords":"0x8020000000000000","SubjectUserSid":"S-1-5-18","SubjectUserName":"SRV1$","SubjectDomainName":"EXAMPLE","SubjectLogonId":"0x3e7","TargetUserSid":"S-1-5-21-1-2-3-1104","TargetUserName":"mira","TargetDomainName":"EXAMPLE","TargetLogonId":"0x5a1f2","LogonType":"10","LogonProcessName":"User32 ","AuthenticationPackageName":"Negotiate","WorkstationName":"LAPTOP7","ProcessId":"0x2a4","ProcessName":"C:\\Windows\\System32\\svchost.exe","IpAddress":"192.0.2.7","IpPort":"50123"}
      {"TimeCreated":"2026-03-01T10:00:02Z","Hostname":"srv1.example.com","Channel":"Security","EventID":4625,"SubjectUserSid":"S-1-0-0","SubjectUserName":"-","SubjectDomainName":"-","SubjectLogonId":"0x0","TargetUserSid":"S-1-0-0","TargetUserName":"admin","TargetDomainName":"","Status":"0xC000006D","SubStatus":"0xC000006A","LogonType":"3","AuthenticationPackageName":"NTLM","WorkstationName":"-","IpAddress":"-","IpPort":"-"}
      {"TimeCreated":"2026-03-01T10:00:03Z","Hostname":"srv1.example.com","Channel":"Security","EventID":4634,"TargetUserSid":"S-1-5-21-1-2-3-1104","TargetUserName":"mira","TargetLogonId":"0x5a1f2","LogonType":"2"}
      {"TimeCreated":"2026-03-01T10:00:04Z","Hostname":"ws2.example.com","Channel":"Security","EventID":4648,"SubjectUserName":"raj","TargetUserName":"backup","TargetServerName":"files.example.com"}
      {"TimeCreated":"2026-03-01T10:00:05Z","Hostname":"dc1.example.com","Channel":"Security","EventID":4769,"TargetUserName":"mira@EXAMPLE.COM","TargetDomainName":"EXAMPLE.COM","ServiceName":"sqlsvc","TicketOptions":"0x40810000","TicketEncryptionType":"0x17","IpAddress":"::ffff:192.0.2.7","IpPort":"50200","Status":"0x0"}
      {"TimeCreated":"2026-03-01T10:00:06Z","Hostname":"dc1.example.com","Channel":"Security","EventID":4771,"TargetUserName":"mira","TargetSid":"S-1-5-21-1-2-3-1104","ServiceName":"krbtgt/EXAMPLE","Status":"0x18","IpAddress":"2001:db8:0:0:0:0:0:7"}
      {"EventTime":"2026-03-01 10:00:07","Hostname":"dc1.example.com","Channel":"Security","EventID":4776,"EventType":"AUDIT_FAILURE","Severity":"ERROR","ProcessID":712,"TargetUserName":"guest","Workstation":"KIOSK","Status":"0xc0000072"}
      {"TimeCreated":"2026-03-01T10:00:08Z","Hostname":"srv1.example.com","Channel":"Security","EventID":4672,"SubjectUserSid":"S-1-5-21-1-2-3-500","SubjectUserName":"Administrator","SubjectDomainName":"EXAMPLE","SubjectLogonId":"0x77","PrivilegeList":"SeDebugPrivilege\r\n\t\t\tSeBackupPrivilege"}
    rows:
      - ts: 2026-03-01T10:00:01.250Z
        type_uid: 300201
        status: Success
        user: {name: mira, uid: S-1-5-21-1-2-3-1104, domain: EXAMPLE}
        session.uid: "0x5a1f2"
        actor.user: {name: SRV1$, uid: S-1-5-18, domain: EXAMPLE}
        actor.process.pid: 676
        actor.process.name: svchost.exe
        logon_type: Remote Interactive
        is_remote: true
        auth_protocol: Negotiate
        auth_protocol_id: 99
        src_endpoint: {ip: 192.0.2.7, port: 50123, hostname: LAPTOP7}
        dst_endpoint.hostname: srv1.example.com
        metadata.event_code: "4624"
        metadata.uid: 7613465324/1772359201250/srv1.example.com/Security
        unmapped: {Keywords: "0x8020000000000000", LogonType: "10", LogonProcessName: "User32 ", ProcessId: "0x2a4"}
      - {type_uid: 300201, status: Failure, status_code: "0xC000006D", status_detail: Wrong password, auth_protocol_id: 1,
         user.name: admin, user.domain: null, actor: null, src_endpoint: null, unmapped.SubjectUserName: "-",
         unmapped.IpAddress: "-", unmapped.TargetDomainName: ""}
      - {type_uid: 300202, activity_name: Logoff, logon_type: Interactive, is_remote: false, session.uid: "0x5a1f2"}
      - {type_uid: 300201, actor.user.name: raj, user.name: backup, dst_endpoint.hostname: files.example.com}
      - {type_uid: 300204, status: Success, auth_protocol: Kerberos, service.name: sqlsvc, src_endpoint.ip: 192.0.2.7,
         authentication_token: {kerberos_flags: "0x40810000", encryption_details: {type: RC4-HMAC}},
         unmapped.IpAddress: "::ffff:192.0.2.7", unmapped.TicketEncryptionType: "0x17"}
      - {type_uid: 300206, status: Failure, status_detail: Wrong password, user.uid: S-1-5-21-1-2-3-1104,
         src_endpoint.ip: "2001:db8::7", unmapped.IpAddress: "2001:db8:0:0:0:0:0:7"}
      - {ts: 2026-03-01T10:00:07Z, type_uid: 300201, status: Failure, status_detail: Account disabled, severity_id: 1,
         auth_protocol: NTLM, src_endpoint.hostname: KIOSK, actor: null}
      - {type_uid: 300301, user.name: Administrator, session.uid: "0x77", privileges: [SeDebugPrivilege, SeBackupPrivilege],
         unmapped.PrivilegeList: "SeDebugPrivilege\r\n\t\t\tSeBackupPrivilege"}

  indicators_with_no_column:
    input: |
      {"TimeCreated":"2026-03-01T10:00:21Z","Hostname":"ws2","Channel":"Security","EventID":4627,"TargetUserName":"mira","TargetUserSid":"S-1-0-0"}
      {"UtcTime":"2026-03-01 10:00:22.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":22,"QueryName":"a.example.com","QueryResults":"type:  5 b.example.com;::ffff:192.0.2.1;2001:db8::1;type:  65 ;"}
      {"UtcTime":"2026-03-01 10:00:23.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":22,"QueryName":"a.example.com","QueryResults":"-"}
    rows:
      - {observables: [{type_id: 4, value: mira}], unmapped.TargetUserName: mira}
      - {answers: [{rdata: b.example.com}, {rdata: 192.0.2.1}, {rdata: "2001:db8::1"}], observables: null}
      - {answers: null, unmapped.QueryResults: "-"}

  accounts_and_groups:
    input: |
      {"TimeCreated":"2026-03-01T10:01:01Z","Hostname":"dc1","Channel":"Security","EventID":4720,"SubjectUserName":"raj","TargetUserName":"temp1","TargetDomainName":"EXAMPLE","TargetSid":"S-1-5-21-1-2-3-1200"}
      {"TimeCreated":"2026-03-01T10:01:02Z","Hostname":"dc1","Channel":"Security","EventID":4740,"TargetUserName":"temp1","TargetDomainName":"KIOSK"}
      {"TimeCreated":"2026-03-01T10:01:03Z","Hostname":"dc1","Channel":"Security","EventID":4781,"OldTargetUserName":"temp1","NewTargetUserName":"temp2"}
      {"TimeCreated":"2026-03-01T10:01:04Z","Hostname":"dc1","Channel":"Security","EventID":4732,"SubjectUserName":"raj","MemberName":"-","MemberSid":"S-1-5-21-1-2-3-1200","TargetUserName":"Administrators","TargetDomainName":"Builtin","TargetSid":"S-1-5-32-544"}
      {"TimeCreated":"2026-03-01T10:01:05Z","Hostname":"dc1","Channel":"Security","EventID":4717,"TargetSid":"S-1-5-21-1-2-3-1200","AccessGranted":"SeServiceLogonRight"}
      {"TimeCreated":"2026-03-01T10:01:06Z","Hostname":"dc1","Channel":"Security","EventID":5136,"ObjectDN":"CN=temp2,DC=example,DC=com","ObjectGUID":"{7}","ObjectClass":"user","AttributeLDAPDisplayName":"servicePrincipalName"}
      {"TimeCreated":"2026-03-01T10:01:07Z","Hostname":"dc1","Channel":"Security","EventID":4720,"SubjectUserName":"raj"}
    rows:
      - {type_uid: 300101, actor.user.name: raj, user: {name: temp1, uid: S-1-5-21-1-2-3-1200, domain: EXAMPLE}}
      - {type_uid: 300109, user: {name: temp1}, src_endpoint.hostname: KIOSK}
      - {type_uid: 300199, activity_name: Rename, user.name: temp1, user_result.name: temp2}
      - {type_uid: 300603, group: {name: Administrators, uid: S-1-5-32-544, domain: Builtin}, user: {uid: S-1-5-21-1-2-3-1200}}
      - {type_uid: 300501, privileges: [SeServiceLogonRight], user.uid: S-1-5-21-1-2-3-1200}
      - {type_uid: 300403, entity: {name: "CN=temp2,DC=example,DC=com", uid: "{7}", type: user}}
      # Without the account, it cannot be an Account Change.
      - {type_uid: 0, actor.user.name: raj, metadata.event_code: "4720"}

  security_on_a_host:
    input: |
      {"TimeCreated":"2026-03-01T10:02:01Z","Hostname":"ws2","Channel":"Security","EventID":4688,"SubjectUserName":"raj","NewProcessId":"0x100","NewProcessName":"C:\\Windows\\System32\\whoami.exe","ProcessId":"0x20","ParentProcessName":"C:\\Windows\\System32\\cmd.exe","CommandLine":"whoami /all","MandatoryLabel":"S-1-16-12288","TargetUserName":"-"}
      {"TimeCreated":"2026-03-01T10:02:02Z","Hostname":"ws2","Channel":"Security","EventID":4689,"ProcessId":"0x100","ProcessName":"C:\\Windows\\System32\\whoami.exe","Status":"0x1"}
      {"TimeCreated":"2026-03-01T10:02:03Z","Hostname":"ws2","Channel":"Security","EventID":4698,"TaskName":"\\Nightly","TaskContent":"<Task><Actions><Exec><Command>C:\\job.cmd</Command></Exec></Actions></Task>"}
      {"TimeCreated":"2026-03-01T10:02:04Z","Hostname":"ws2","Channel":"Security","EventID":4697,"SubjectUserName":"raj","ServiceName":"updater","ServiceFileName":"C:\\up.exe","ServiceType":"0x10","ServiceStartType":"2","ServiceAccount":"LocalSystem"}
      {"TimeCreated":"2026-03-01T10:02:05Z","Hostname":"ws2","Channel":"Security","EventID":5145,"Keywords":"0x8010000000000000","SubjectUserName":"raj","IpAddress":"192.0.2.9","IpPort":"49700","ShareName":"\\\\*\\C$","RelativeTargetName":"Temp\\a.txt"}
      {"TimeCreated":"2026-03-01T10:02:06Z","Hostname":"ws2","Channel":"Security","EventID":4663,"ObjectType":"File","ObjectName":"C:\\plans.docx","AccessMask":"0x10000","ProcessId":"0x20"}
      {"TimeCreated":"2026-03-01T10:02:07Z","Hostname":"ws2","Channel":"Security","EventID":4656,"ObjectServer":"Security","ObjectType":"Process","ObjectName":"\\Device\\lsass.exe","HandleId":"0x9c","ProcessId":"0x20"}
      {"TimeCreated":"2026-03-01T10:02:08Z","Hostname":"ws2","Channel":"Security","EventID":4657,"ObjectName":"\\REGISTRY\\MACHINE\\Run","ObjectValueName":"up","OperationType":"%%1905","NewValue":"C:\\up.exe","ProcessId":"0x20"}
      {"TimeCreated":"2026-03-01T10:02:09Z","Hostname":"ws2","Channel":"Security","EventID":5157,"ProcessID":"32","Application":"\\device\\up.exe","Direction":"%%14593","SourceAddress":"192.0.2.2","SourcePort":"50000","DestAddress":"198.51.100.4","DestPort":"443","Protocol":"6"}
    rows:
      - {type_uid: 100701, process.pid: 256, process.name: whoami.exe, process.cmd_line: whoami /all, process.integrity: High,
         process.user: null, actor.process.pid: 32, actor.process.name: cmd.exe, actor.user.name: raj,
         process.parent_process: {pid: 32, name: cmd.exe, path: 'C:\Windows\System32\cmd.exe'}}
      - {type_uid: 100702, process.pid: 256, exit_code: 1, process.parent_process: null}
      - {type_uid: 100601, job: {name: \Nightly, cmd_line: 'C:\job.cmd'}}
      - {type_uid: 20100401, win_service: {name: updater, cmd_line: 'C:\up.exe', service_start_name: LocalSystem,
                                           service_start_type_id: 3, service_type_id: 3}}
      - {type_uid: 400602, status: Failure, share: '\\*\C$', file.name: a.txt, src_endpoint: {ip: 192.0.2.9, port: 49700}}
      - {type_uid: 100104, file.path: 'C:\plans.docx', win_resource: null}
      - {type_uid: 20100399, win_resource: {name: \Device\lsass.exe, uid: "0x9c", type: Process, type_id: 20, svc_name: Security}}
      - {type_uid: 20100203, reg_value: {path: \REGISTRY\MACHINE\Run, name: up, reg_string_data: 'C:\up.exe'}}
      - {type_uid: 400105, action: Denied, actor.process.pid: 32, dst_endpoint: {ip: 198.51.100.4, port: 443},
         connection_info: {protocol_num: 6, protocol_name: tcp, direction_id: 2, direction: Outbound}}

  sysmon:
    input: |
      {"UtcTime":"2026-03-01 10:03:01.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":1,"ProcessID":3000,"ProcessGuid":"{b}","ProcessId":"256","Image":"C:\\Tools\\a.exe","FileVersion":"1.2","Description":"Tool","Product":"Tools","Company":"Example","OriginalFileName":"b.exe","CommandLine":"a.exe -x","CurrentDirectory":"C:\\","User":"EXAMPLE\\raj","LogonId":"0x77","IntegrityLevel":"Medium","Hashes":"MD5=AA11,SHA256=BB22,IMPHASH=CC33","ParentProcessGuid":"{a}","ParentProcessId":"32","ParentImage":"C:\\Windows\\explorer.exe","ParentCommandLine":"explorer.exe","ParentUser":"EXAMPLE\\mira"}
      {"UtcTime":"2026-03-01 10:03:02.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":2,"ProcessId":"256","TargetFilename":"C:\\old.txt"}
      {"UtcTime":"2026-03-01 10:03:03.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":3,"ProcessId":"256","User":"EXAMPLE\\raj","Protocol":"udp","Initiated":"false","SourceIp":"192.0.2.9","SourceHostname":"-","SourcePort":"5353","DestinationIp":"0:0:0:0:0:0:0:1","DestinationHostname":"ws2","DestinationPort":"53"}
      {"UtcTime":"2026-03-01 10:03:06.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":6,"ImageLoaded":"C:\\d.sys","Hashes":"SHA1=DD44"}
      {"UtcTime":"2026-03-01 10:03:07.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":7,"ProcessId":"256","Image":"C:\\Tools\\a.exe","ImageLoaded":"C:\\l.dll","Company":"-","Signed":"false"}
      {"UtcTime":"2026-03-01 10:03:08.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":8,"SourceProcessId":"256","SourceImage":"C:\\Tools\\a.exe","TargetProcessId":"700","TargetImage":"C:\\lsass.exe"}
      {"UtcTime":"2026-03-01 10:03:10.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":10,"SourceProcessGUID":"{b}","TargetProcessGUID":"{c}","TargetImage":"C:\\lsass.exe","GrantedAccess":"0x1010","SourceUser":"EXAMPLE\\raj","TargetUser":"NT AUTHORITY\\SYSTEM"}
      {"UtcTime":"2026-03-01 10:03:12.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":12,"EventType":"DeleteValue","ProcessId":"256","TargetObject":"HKLM\\Run\\up"}
      {"UtcTime":"2026-03-01 10:03:14.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":14,"EventType":"RenameKey","ProcessId":"256","TargetObject":"HKLM\\A","NewName":"HKLM\\B"}
      {"UtcTime":"2026-03-01 10:03:15.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":15,"ProcessId":"256","TargetFilename":"C:\\a.zip:Zone.Identifier","Hash":"MD5=EE55"}
      {"UtcTime":"2026-03-01 10:03:17.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":17,"ProcessId":"256","PipeName":"\\agent"}
      {"UtcTime":"2026-03-01 10:03:20.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":20,"Operation":"Created","User":"EXAMPLE\\raj","Name":"Runner","Destination":"C:\\job.cmd"}
      {"UtcTime":"2026-03-01 10:03:22.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":22,"ProcessId":"256","QueryName":"gone.example.com","QueryStatus":"9003","QueryResults":"-"}
      {"UtcTime":"2026-03-01 10:03:25.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":25,"ProcessId":"256","Image":"C:\\Tools\\a.exe","Type":"Image is replaced"}
      {"UtcTime":"2026-03-01 10:03:27.000","Hostname":"ws2","SourceName":"Microsoft-Windows-Sysmon","EventID":27,"ProcessId":"256","TargetFilename":"C:\\b.exe"}
    rows:
      - type_uid: 100701
        process.pid: 256
        process.uid: "{b}"
        process.file:
          path: C:\Tools\a.exe
          name: a.exe
          type_id: 1
          version: "1.2"
          desc: Tool
          company_name: Example
          product: {name: Tools}
          hashes: [{value: aa11, algorithm_id: 1, algorithm: MD5}, {value: bb22, algorithm_id: 3, algorithm: SHA-256},
                   {value: cc33, algorithm_id: 18, algorithm: Imphash}]
        process.user: {name: raj, domain: EXAMPLE}
        process.working_directory: C:\
        process.parent_process: {pid: 32, uid: "{a}", name: explorer.exe, path: 'C:\Windows\explorer.exe', cmd_line: explorer.exe}
        actor.process.uid: "{a}"
        actor.user: {name: mira, domain: EXAMPLE}
        metadata.product.name: Sysmon
        unmapped: {ProcessID: 3000, OriginalFileName: b.exe, User: EXAMPLE\raj, ParentUser: EXAMPLE\mira,
                   IntegrityLevel: Medium, Hashes: "MD5=AA11,SHA256=BB22,IMPHASH=CC33"}
      - {type_uid: 100106, file.name: old.txt}
      - {type_uid: 400101, connection_info.protocol_num: 17, connection_info.direction: Inbound, actor.user.name: raj,
         src_endpoint: {ip: 192.0.2.9, port: 5353}, dst_endpoint: {ip: "::1", hostname: ws2, port: 53},
         unmapped.DestinationIp: "0:0:0:0:0:0:0:1", unmapped.SourceIp: null}
      - {type_uid: 100201, actor: {app_name: Windows},
         driver.file: {path: 'C:\d.sys', name: d.sys, type_id: 1, hashes: [{value: dd44, algorithm_id: 2, algorithm: SHA-1}]}}
      - {type_uid: 100501, module.file.name: l.dll, module.file.company_name: null, actor.process.name: a.exe, unmapped.Company: "-"}
      - {type_uid: 100704, injection_type_id: 1, actor.process.pid: 256, process.pid: 700, process.name: lsass.exe}
      - {type_uid: 100703, actual_permissions: 4112, actor.process.uid: "{b}", process.uid: "{c}", actor.user.name: raj,
         process.user.name: SYSTEM, unmapped.GrantedAccess: "0x1010"}
      - {type_uid: 20100204, reg_value: {path: HKLM\Run\up, name: up}}
      - {type_uid: 20100105, reg_key.path: HKLM\A, unmapped.NewName: HKLM\B}
      - {type_uid: 100101, file.hashes: [{value: ee55, algorithm_id: 1, algorithm: MD5}]}
      - {type_uid: 100101, file: {path: \agent, name: agent, type_id: 6}}
      - {type_uid: 300401, entity: {name: Runner, type: WMI Consumer}}
      - {type_uid: 400301, query.hostname: gone.example.com, rcode: NXDomain, src_endpoint.hostname: ws2}
      - {type_uid: 100799, activity_name: Tamper, process.pid: 256}
      - {type_uid: 100101, action: Denied, status: Failure}

  evtx_dump:
    input: |
      Record 41
      {"Event":{"#attributes":{"xmlns":"http://schemas.microsoft.com/win/2004/08/events/event"},"System":{"Provider":{"#attributes":{"Name":"Service Control Manager"}},"EventID":{"#attributes":{"Qualifiers":16384},"#text":7045},"Level":4,"TimeCreated":{"#attributes":{"SystemTime":"2026-03-01T10:04:01.123456Z"}},"EventRecordID":41,"Channel":"System","Computer":"ws2","Security":{"#attributes":{"UserID":"S-1-5-18"}}},"EventData":{"ServiceName":"updater","ImagePath":"C:\\up.exe","ServiceType":"user mode service","StartType":"demand start","AccountName":"LocalSystem"}}}
      {"Event":{"System":{"Provider":{"#attributes":{"Name":"Microsoft-Windows-Eventlog"}},"EventID":104,"TimeCreated":{"#attributes":{"SystemTime":"2026-03-01T10:04:02Z"}},"Channel":"System","Computer":"ws2"},"UserData":{"LogFileCleared":{"SubjectUserName":"raj","SubjectDomainName":"EXAMPLE","Channel":"Application","BackupPath":""}}}}
      {"Event":{"System":{"Provider_attributes":{"Name":"Microsoft-Windows-PowerShell"},"EventID":4104,"Level":3,"TimeCreated_attributes":{"SystemTime":"2026-03-01T10:04:03Z"},"Execution_attributes":{"ProcessID":900},"Channel":"Microsoft-Windows-PowerShell/Operational","Computer":"ws2"},"EventData":{"ScriptBlockText":"Get-Date","ScriptBlockId":"5e1","Path":"C:\\d.ps1"}}}
      {"Event":{"System":{"Provider":{"#attributes":{"Name":"Example App"}},"EventID":1,"Version":0,"Level":2,"TimeCreated":{"#attributes":{"SystemTime":"2026-03-01T10:04:04Z"}},"Channel":"Application","Computer":"ws2"},"EventData":{"Version":"7.1","Data":["a","b"]}}}
      {"Event":{"System":{"Provider":{"#attributes":{"Name":"Microsoft-Windows-Windows Defender"}},"EventID":1116,"TimeCreated":{"#attributes":{"SystemTime":"2026-03-01T10:04:05Z"}},"Computer":"ws2"},"EventData":{"Detection ID":"{d}","Threat Name":"Test:Win32/Sample","Severity ID":"5"}}}
    rows:
      - {ts: 2026-03-01T10:04:01.123456Z, type_uid: 20100401, metadata.event_code: "7045", actor.user.uid: S-1-5-18,
         win_service.service_start_type_id: 4, unmapped.StartType: demand start, unmapped.Event: null}
      - {type_uid: 100801, log_name: Application, metadata.log_name: System, actor.user.name: raj, unmapped.BackupPath: ""}
      - {type_uid: 100901, severity_id: 2, actor.process.pid: 900,
         script: {script_content: {value: Get-Date}, type_id: 2, uid: 5e1, name: 'C:\d.ps1'}}
      - {type_uid: 0, severity_id: 3, metadata.log_provider: Example App,
         unmapped: {Version: 0, Level: 2, EventData.Version: "7.1", Data: [a, b]}}
      - {type_uid: 200401, severity_id: 5, finding_info: {uid: "{d}", title: "Test:Win32/Sample"}}

  winlogbeat:
    input: |
      {"@timestamp":"2026-03-01T10:05:01.000Z","event":{"code":"4724","kind":"event"},"log":{"level":"information"},"message":"A password was reset.","winlog":{"channel":"Security","computer_name":"dc1","event_id":"4724","record_id":9,"provider_name":"Microsoft-Windows-Security-Auditing","keywords":["Audit Failure"],"event_data":{"SubjectUserName":"raj","TargetUserName":"mira"}}}
      {"@timestamp":"2026-03-01T10:05:02.000Z","user":{"id":"S-1-5-18"},"winlog":{"channel":"Microsoft-Windows-Sysmon/Operational","computer_name":"ws2","event_id":23,"event_data":{"ProcessId":"256","User":"EXAMPLE\\raj","TargetFilename":"C:\\a.txt"}}}
    rows:
      - {type_uid: 300104, status: Failure, message: A password was reset., user.name: mira, metadata.original_event_uid: "9"}
      - {type_uid: 100104, actor.user.name: raj, unmapped: {user: {id: S-1-5-18}, User: EXAMPLE\raj}}
