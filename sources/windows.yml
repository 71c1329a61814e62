name: windows
description: Windows event logs as JSON, flat or nested (Security, Sysmon, System, PowerShell and any other channel)
extends: _ocsf
format:
  type: json
  lift: [Event.System, Event.EventData, "Event.UserData.*", winlog.event_data, winlog.user_data]
  # evtx_dump numbers its indented records.
  not_events: {starts_with: "Record "}
recognise:
  - when: {EventID: "*", Channel: "*"}
  - when: {winlog.event_id: "*", winlog.channel: "*", winlog.record_id: "*"}

# Rules match a field's exact text, "-" included. So nothing here is `absent`, and a field that a column
# would respell passes through `after`, which leaves it in `unmapped` too.
fields:
  # The envelope of evtx_dump says the same in every event.
  schema: {from: Event.#attributes.xmlns, absent: ["http://schemas.microsoft.com/win/2004/08/events/event"]}
  family:
    - from: $metadata.log_provider
      lookup:
        Microsoft-Windows-Sysmon: sysmon
        Microsoft-Windows-Security-Auditing: security
        Microsoft-Windows-Eventlog: log
        EventLog: log
        Service Control Manager: services
        Microsoft-Windows-PowerShell: powershell
        PowerShell: powershell
        Microsoft-Windows-TaskScheduler: tasks
        Microsoft-Windows-Windows Defender: defender
        "*": other
    - from: $metadata.log_name
      lookup:
        Microsoft-Windows-Sysmon/Operational: sysmon
        Security: security
        security: security
        System: services
        Microsoft-Windows-PowerShell/Operational: powershell
        Windows PowerShell: powershell
        Microsoft-Windows-TaskScheduler/Operational: tasks
        Microsoft-Windows-Windows Defender/Operational: defender
  event: {join: [$family, $metadata.event_code], with: " "}

  # CLASS/ACTIVITY NAME
  meaning:
    - from: EventType
      lookup: {CreateKey: 201001/1 Create, DeleteKey: 201001/4 Delete, CreateValue: 201002/2 Set,
               DeleteValue: 201002/4 Delete}
      when: {$event: sysmon 12}
    - from: Operation
      lookup: {Created: 3004/1 Create, Modified: 3004/3 Update, Deleted: 3004/4 Delete}
      when: {$event: [sysmon 19, sysmon 20, sysmon 21]}
    - from: OperationType
      lookup: {"%%1904": 201002/2 Set, "%%1906": 201002/4 Delete}
      when: {$event: security 4657}
    - from: AccessMask
      lookup: {"0x1": 1001/2 Read, "0x2": 1001/3 Update, "0x4": 1001/3 Update, "0x6": 1001/3 Update,
               "0x80": 1001/8 Get Attributes, "0x100": 1001/6 Set Attributes, "0x10000": 1001/4 Delete,
               "0x20000": 1001/9 Get Security, "0x40000": 1001/7 Set Security, "0x80000": 1001/7 Set Security}
      default: 1001/14 Open
      when: {$event: security 4663, ObjectType: File}
    - from: param2
      lookup: {running: 201004/3 Start, stopped: 201004/4 Stop, paused: 201004/5 Pause}
      when: {$event: services 7036}
    - from: $event
      default: 0/0 Unknown
      lookup:
        sysmon 1: 1007/1 Launch
        sysmon 2: 1001/6 Set Attributes
        sysmon 3: 4001/1 Open
        sysmon 4: 0/99 Sysmon State Change
        sysmon 5: 1007/2 Terminate
        sysmon 6: 1002/1 Load
        sysmon 7: 1005/1 Load
        sysmon 8: 1007/4 Inject
        sysmon 9: 1001/2 Read
        sysmon 10: 1007/3 Open
        sysmon 11: 1001/1 Create
        sysmon 12: 201001/0 Unknown
        sysmon 13: 201002/2 Set
        sysmon 14: 201001/5 Rename
        sysmon 15: 1001/1 Create
        sysmon 16: 0/99 Sysmon Configuration Change
        sysmon 17: 1001/1 Create
        sysmon 18: 1001/14 Open
        sysmon 19: 3004/0 Unknown
        sysmon 20: 3004/0 Unknown
        sysmon 21: 3004/0 Unknown
        sysmon 22: 4003/1 Query
        sysmon 23: 1001/4 Delete
        sysmon 24: 0/99 Clipboard Change
        sysmon 25: 1007/99 Tamper
        sysmon 26: 1001/4 Delete
        sysmon 27: 1001/1 Create
        sysmon 28: 1001/4 Delete
        sysmon 29: 1001/1 Create
        sysmon 255: 0/99 Sysmon Error
        security 1102: 1008/1 Clear
        security 4608: 0/99 Startup
        security 4616: 0/99 Time Change
        security 4624: 3002/1 Logon
        security 4625: 3002/1 Logon
        security 4627: 0/99 Group Membership
        security 4634: 3002/2 Logoff
        security 4647: 3002/2 Logoff
        security 4648: 3002/1 Logon
        security 4656: 201003/99 Request Handle
        security 4657: 201002/3 Modify
        security 4658: 201003/99 Close Handle
        security 4660: 201003/99 Delete
        security 4661: 201003/99 Request Handle
        security 4662: 201003/1 Access
        security 4663: 201003/1 Access
        security 4670: 201003/99 Change Permissions
        security 4672: 3003/1 Assign Privileges
        security 4673: 201003/1 Access
        security 4674: 201003/1 Access
        security 4688: 1007/1 Launch
        security 4689: 1007/2 Terminate
        security 4690: 201003/99 Duplicate Handle
        security 4697: 201004/1 Create
        security 4698: 1006/1 Create
        security 4699: 1006/3 Delete
        security 4700: 1006/4 Enable
        security 4701: 1006/5 Disable
        security 4702: 1006/2 Update
        security 4703: 0/99 Adjust Token Rights
        security 4704: 3005/1 Assign Privileges
        security 4705: 3005/2 Revoke Privileges
        security 4717: 3005/1 Assign Privileges
        security 4718: 3005/2 Revoke Privileges
        security 4719: 3004/3 Update
        security 4720: 3001/1 Create
        security 4722: 3001/2 Enable
        security 4723: 3001/3 Password Change
        security 4724: 3001/4 Password Reset
        security 4725: 3001/5 Disable
        security 4726: 3001/6 Delete
        security 4727: 3006/6 Create
        security 4728: 3006/3 Add User
        security 4729: 3006/4 Remove User
        security 4730: 3006/5 Delete
        security 4731: 3006/6 Create
        security 4732: 3006/3 Add User
        security 4733: 3006/4 Remove User
        security 4734: 3006/5 Delete
        security 4735: 3006/99 Change
        security 4737: 3006/99 Change
        security 4738: 3001/99 Change
        security 4740: 3001/9 Lock
        security 4741: 3001/1 Create
        security 4742: 3001/99 Change
        security 4743: 3001/6 Delete
        security 4744: 3006/6 Create
        security 4745: 3006/99 Change
        security 4746: 3006/3 Add User
        security 4747: 3006/4 Remove User
        security 4748: 3006/5 Delete
        security 4749: 3006/6 Create
        security 4750: 3006/99 Change
        security 4751: 3006/3 Add User
        security 4752: 3006/4 Remove User
        security 4753: 3006/5 Delete
        security 4754: 3006/6 Create
        security 4755: 3006/99 Change
        security 4756: 3006/3 Add User
        security 4757: 3006/4 Remove User
        security 4758: 3006/5 Delete
        security 4759: 3006/6 Create
        security 4760: 3006/99 Change
        security 4761: 3006/3 Add User
        security 4762: 3006/4 Remove User
        security 4763: 3006/5 Delete
        security 4764: 3006/99 Change Type
        security 4765: 3001/99 Add SID History
        security 4766: 3001/99 Add SID History
        security 4767: 3001/12 Unlock
        security 4768: 3002/3 Authentication Ticket
        security 4769: 3002/4 Service Ticket Request
        security 4770: 3002/5 Service Ticket Renew
        security 4771: 3002/6 Preauth
        security 4776: 3002/1 Logon
        security 4778: 3002/99 Reconnect
        security 4779: 3002/99 Disconnect
        security 4781: 3001/99 Rename
        security 4798: 3001/99 List Groups
        security 4799: 3006/99 List Members
        security 4800: 3002/99 Lock Workstation
        security 4801: 3002/99 Unlock Workstation
        security 4946: 3004/1 Create
        security 4947: 3004/3 Update
        security 4948: 3004/4 Delete
        security 5136: 3004/3 Update
        security 5137: 3004/1 Create
        security 5139: 3004/5 Move
        security 5140: 4006/99 Share Access
        security 5141: 3004/4 Delete
        security 5142: 3004/1 Create
        security 5143: 3004/3 Update
        security 5144: 3004/4 Delete
        security 5145: 4006/2 File Open
        security 5152: 4001/5 Refuse
        security 5154: 4001/7 Listen
        security 5155: 4001/7 Listen
        security 5156: 4001/1 Open
        security 5157: 4001/5 Refuse
        security 5158: 4001/99 Bind
        security 5159: 4001/99 Bind
        security 5447: 201003/99 Change Filter
        log 104: 1008/1 Clear
        log 1100: 1008/7 Stop
        log 1102: 1008/1 Clear
        log 1105: 1008/4 Archive
        log 6005: 1008/6 Start
        log 6006: 1008/7 Stop
        services 104: 1008/1 Clear
        services 7000: 201004/3 Start
        services 7031: 201004/4 Stop
        services 7034: 201004/4 Stop
        services 7036: 201004/99 State Change
        services 7040: 201004/2 Reconfigure
        services 7045: 201004/1 Create
        powershell 400: 0/99 Engine Start
        powershell 403: 0/99 Engine Stop
        powershell 800: 0/99 Pipeline Execution
        powershell 4103: 1009/1 Execute
        powershell 4104: 1009/1 Execute
        tasks 100: 1006/6 Start
        tasks 106: 1006/1 Create
        tasks 140: 1006/2 Update
        tasks 141: 1006/3 Delete
        tasks 142: 1006/5 Disable
        defender 1116: 2004/1 Create
        defender 1117: 2004/2 Update
  wanted: {from: $meaning, before: /, type: int}
  # An event has its class only with the object that the class is about.
  complete:
    type: string
    first:
      - {value: "yes", when: {$wanted: [0, 1008]}}
      - {from: $resource_known, when: {$wanted: 201003}}
      - {from: $process_known, when: {$wanted: 1007}}
      - {from: ImageLoaded, when: {$wanted: [1002, 1005]}}
      - {from: $key_path, when: {$wanted: [201001, 201002]}}
      - {from: $file_path, when: {$wanted: 1001}}
      - {from: $source_ip, when: {$wanted: [4001, 4006]}}
      - {from: $user_known, when: {$wanted: [3001, 3002]}}
      - {from: $rights, when: {$wanted: [3003, 3005], $user_known: "*"}}
      - {from: TargetUserName, when: {$wanted: 3006}}
      - {from: $entity_name, when: {$wanted: 3004}}
      - {from: QueryName, when: {$wanted: 4003}}
      - {from: TaskName, when: {$wanted: 1006}}
      - {from: $service_name, when: {$wanted: 201004}}
      - {from: $script, when: {$wanted: 1009}}
      - {from: Detection ID, when: {$wanted: 2004}}
  activity: [{from: $meaning, when: {$complete: "*"}}, {value: 0/0 Unknown}]
  launch: {value: "yes", when: {$event: [sysmon 1, security 4688]}}

  # The acting process. In a launch that is the parent, which 4688 numbers in ProcessId.
  actor_image:
    type: string
    first:
      - ParentImage
      - ParentProcessName
      - SourceImage
      - {first: [Image, ProcessName, Application, CallerProcessName], unless: {$launch: "yes"}}
  actor_process_known: {first: [$actor.process.uid, $actor.process.pid], type: string}
  process_known: {first: [$process_uid, $process_pid], type: string}
  process_uid: [TargetProcessGuid, ProcessGuid]
  process_pid: {first: [NewProcessId, TargetProcessId, ProcessId], type: int}
  # Sysmon writes DOMAIN\name.
  acting_account:
    type: string
    first: [ParentUser, SourceUser, {from: User, unless: {$launch: "yes"}}]
  process_account: {first: [TargetUser, User], type: string, when: {$class_uid: 1007}}
  actor_user_known: [$actor.user.name, $actor.user.uid]
  actor_known: [$actor_process_known, $actor_user_known, $actor.session.uid]

  hashes: {first: [Hashes, Hash], type: string}
  from_md5: {from: $hashes, after: MD5=}
  from_sha1: {from: $hashes, after: SHA1=}
  from_sha256: {from: $hashes, after: SHA256=}
  from_imphash: {from: $hashes, after: IMPHASH=}
  md5: {first: [{from: $from_md5, before: ","}, $from_md5], case: lower}
  sha1: {first: [{from: $from_sha1, before: ","}, $from_sha1], case: lower}
  sha256: {first: [{from: $from_sha256, before: ","}, $from_sha256], case: lower}
  imphash: {first: [{from: $from_imphash, before: ","}, $from_imphash], case: lower}
  loaded_name: [{from: ImageLoaded, after_last: \}, ImageLoaded]
  file_path: [TargetFilename, PipeName, Device, RelativeTargetName, {from: ObjectName, when: {$wanted: 1001}}]
  key_path: {first: [TargetObject, ObjectName], when: {$wanted: [201001, 201002]}}
  resource_name: [ObjectName, Service, FilterName]
  resource_known: [$resource_uid, $resource_name]
  resource_uid: [HandleId, SourceHandleId, FilterKey]
  entity_name:
    type: string
    first: [ObjectDN, NewObjectDN, ShareName, Name, Consumer, SubcategoryId,
            {from: RuleName, when: {$family: security}}]
  service_name: [ServiceName, param1]
  script: [ScriptBlockText, Payload]
  rights: [PrivilegeList, AccessGranted, AccessRemoved]

  # Whom an IAM event is about. In a group's events, Target is the group.
  user_name:
    type: string
    first:
      - {from: SubjectUserName, when: {$wanted: 3003}}
      - {from: MemberName, when: {$wanted: 3006}}
      - {first: [TargetUserName, OldTargetUserName], when: {$wanted: [3001, 3002]}}
      - {from: AccountName, when: {$event: [security 4778, security 4779]}}
  user_uid:
    type: string
    first:
      - {from: SubjectUserSid, when: {$wanted: 3003}}
      - {from: MemberSid, when: {$wanted: 3006}}
      - {first: [TargetUserSid, TargetSid], when: {$wanted: [3001, 3002, 3005]}}
  user_known: [{from: $user_uid, unless: {$user_uid: ["-", ""]}}, {from: $user_name, unless: {$user_name: ["-", ""]}}]
  user_domain:
    type: string
    first:
      - {from: SubjectDomainName, when: {$class_uid: 3003}}
      - {first: [TargetDomainName, AccountDomain], when: {$class_uid: [3001, 3002]}, unless: {$event: security 4740}}

  # Kerberos events write IPv4 addresses as ::ffff:192.0.2.1. An IPv6 address stays in `unmapped` as logged.
  source: [SourceIp, IpAddress, SourceAddress, ClientAddress]
  source_v6: {from: $source, before: ":"}
  source_ip:
    type: ip
    first: [{from: $source, after: "::ffff:"}, {from: $source, after: "", when: {$source_v6: "*"}}, $source]
  destination: [DestinationIp, DestAddress]
  destination_v6: {from: $destination, before: ":"}
  source_host:
    type: string
    first:
      - SourceHostname
      - WorkstationName
      - Workstation
      - ClientName
      - {from: TargetDomainName, when: {$event: security 4740}}
      - {from: $device.hostname, when: {$class_uid: 4003}}
  source_known: [$src_endpoint.ip, $src_endpoint.hostname]
  destination_host:
    type: string
    first:
      - {from: DestinationHostname, when: {$class_uid: 4001}}
      - {from: TargetServerName, when: {$class_uid: 3002}}
      - {from: $device.hostname, when: {$class_uid: [3002, 4006]}}
  protocol: {from: Protocol, when: {$class_uid: 4001}}
  failure_code: {first: [{from: SubStatus, unless: {SubStatus: "0x0"}}, Status], case: lower, when: {$class_uid: 3002}}

columns:
  ts:
    type: timestamp
    first: [TimeCreated.#attributes.SystemTime, TimeCreated_attributes.SystemTime, TimeCreated, "@timestamp",
            UtcTime, EventTime]
  class_uid: {from: $activity, before: /, type: int}
  activity_id: {from: $activity, after: /, before: " ", type: int}
  activity_name: {from: $activity, after: " "}
  severity_id:
    type: int
    first:
      - {from: Severity ID, lookup: {1: 2, 2: 3, 4: 4, 5: 5}, when: {$class_uid: 2004}}
      - first: [log.level, Level, Severity]
        lookup: {1: 5, 2: 3, 3: 2, critical: 5, error: 3, warning: 2, CRITICAL: 5, ERROR: 3, WARNING: 2}
        # NXLog rates a failed audit as an error, which Windows does not.
        unless: {$family: security}
      - {value: 1}
  status_id:
    type: int
    first:
      - from: $event
        lookup: {security 4624: 1, security 4625: 2, security 4771: 2, sysmon 27: 2, sysmon 28: 2,
                 services 7000: 2, services 7031: 2, services 7034: 2}
      - {from: Keywords, lookup: {0x802*: 1, 0x402*: 1, 0x801*: 2}, when: {$family: [security, log]}}
      - {from: EventType, lookup: {AUDIT_SUCCESS: 1, AUDIT_FAILURE: 2}}
      - {from: winlog.keywords, at: 0, lookup: {Audit Success: 1, Audit Failure: 2}}
      - {from: $failure_code, lookup: {"0x0": 1, "*": 2}}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  status_code: {from: Status, when: {$class_uid: 3002}}
  status_detail:
    from: $failure_code
    lookup:
      "0xc0000064": Unknown user name
      "0xc000006a": Wrong password
      "0xc000006d": Wrong user name or password
      "0xc000006e": Account restriction
      "0xc000006f": Outside logon hours
      "0xc0000070": Workstation not allowed
      "0xc0000071": Password expired
      "0xc0000072": Account disabled
      "0xc0000133": Clock skew
      "0xc000015b": Logon type not granted
      "0xc0000193": Account expired
      "0xc0000224": Password must change
      "0xc0000234": Account locked out
      "0x6": Unknown user name
      "0x7": Unknown service
      "0xc": Refused by policy
      "0xe": Encryption type not supported
      "0x12": Account disabled, expired or locked out
      "0x17": Password expired
      "0x18": Wrong password
      "0x20": Ticket expired
      "0x25": Clock skew
  action_id:
    from: $event
    lookup: {security 5152: 2, security 5154: 1, security 5155: 2, security 5156: 1, security 5157: 2,
             security 5158: 1, security 5159: 2, sysmon 27: 2, sysmon 28: 2}
    type: int
  action: {from: $action_id, lookup: {1: Allowed, 2: Denied}}
  message: Message

  device.hostname: [winlog.computer_name, Computer, Hostname]
  device.type_id: {value: 0, type: int, when: {$device.hostname: "*"}}
  device.os.name: {value: Windows, when: {$device.hostname: "*"}}
  device.os.type_id: {value: 100, type: int, when: {$device.hostname: "*"}}

  actor.user.name:
    - {from: SubjectUserName, unless: {SubjectUserName: ["-", ""]}}
    - {from: $acting_account, after: \}
  actor.user.domain:
    first:
      - {from: SubjectDomainName, unless: {SubjectDomainName: ["-", ""]}}
      - {from: $acting_account, before: \}
    when: {$actor.user.name: "*"}
  actor.user.uid:
    - {from: SubjectUserSid, unless: {SubjectUserSid: ["-", S-1-0-0]}}
    # Sysmon logs as SYSTEM, whoever acted.
    - first: [Security.#attributes.UserID, Security_attributes.UserID, winlog.user.identifier, UserID]
      when: {$family: [powershell, services, log]}
  actor.session.uid: {from: SubjectLogonId, unless: {SubjectLogonId: ["-", "0x0"]}}
  actor.process.pid:
    type: int
    first:
      - {from: ParentProcessId, when: {$event: sysmon 1}}
      - SourceProcessId
      - {from: ProcessId, unless: {$event: sysmon 1}}
      - CallerProcessId
      # In other events from NXLog, this is the process that wrote the log.
      - {from: ProcessID, when: {$event: [security 5156, security 5157]}}
      - first: [Execution.#attributes.ProcessID, Execution_attributes.ProcessID, winlog.process.pid,
                ExecutionProcessID, ProcessID]
        when: {$family: powershell}
  actor.process.uid: [ParentProcessGuid, SourceProcessGuid, {from: ProcessGuid, unless: {$launch: "yes"}}]
  actor.process.name: $actor.process.file.name
  actor.process.cmd_line: {from: ParentCommandLine, when: {$actor_process_known: "*"}}
  actor.process.file.path:
    {from: $actor_image, when: {$actor_process_known: "*"}, unless: {$actor_image: ["-", ""]}}
  actor.process.file.name: [{from: $actor.process.file.path, after_last: \}, $actor.process.file.path]
  actor.process.file.type_id: {value: 1, type: int, when: {$actor.process.file.path: "*"}}
  # These classes require an actor, and a driver's load or a service's start names none.
  actor.app_name:
    value: Windows
    when: {$class_uid: [1001, 1002, 1005, 1007, 1009, 2010*]}
    unless: {$actor_known: "*"}

  process.pid: {from: $process_pid, type: int, when: {$class_uid: 1007}}
  process.uid: {from: $process_uid, when: {$class_uid: 1007}}
  process.name: $process.file.name
  process.cmd_line: {from: CommandLine, when: {$class_uid: 1007}}
  process.working_directory: {from: CurrentDirectory, when: {$class_uid: 1007}}
  process.integrity_id:
    first: [IntegrityLevel, MandatoryLabel]
    lookup: {Untrusted: 1, Low: 2, Medium: 3, High: 4, System: 5, Protected: 6, S-1-16-0: 1, S-1-16-4096: 2,
             S-1-16-8192: 3, S-1-16-8448: 3, S-1-16-12288: 4, S-1-16-16384: 5, S-1-16-20480: 6}
    type: int
    when: {$class_uid: 1007}
  process.integrity:
    {from: $process.integrity_id, lookup: {1: Untrusted, 2: Low, 3: Medium, 4: High, 5: System, 6: Protected}}
  process.file.path: {first: [TargetImage, NewProcessName, Image, ProcessName], when: {$class_uid: 1007}}
  process.file.name: [{from: $process.file.path, after_last: \}, $process.file.path]
  process.file.type_id: {value: 1, type: int, when: {$process.file.path: "*"}}
  process.file.company_name: {from: Company, when: {$process.file.path: "*"}, unless: {Company: "-"}}
  process.file.desc: {from: Description, when: {$process.file.path: "*"}, unless: {Description: "-"}}
  process.file.version: {from: FileVersion, when: {$process.file.path: "*"}, unless: {FileVersion: "-"}}
  process.file.product.name: {from: Product, when: {$process.file.path: "*"}, unless: {Product: "-"}}
  process.file.hashes:
    items: &hashes
      - {value: $md5, algorithm_id: {value: 1, type: int}, algorithm: {value: MD5}}
      - {value: $sha1, algorithm_id: {value: 2, type: int}, algorithm: {value: SHA-1}}
      - {value: $sha256, algorithm_id: {value: 3, type: int}, algorithm: {value: SHA-256}}
      - {value: $imphash, algorithm_id: {value: 18, type: int}, algorithm: {value: Imphash}}
    when: {$process.file.path: "*"}
  process.user.name:
    - {from: $process_account, after: \}
    - {from: TargetUserName, when: {$class_uid: 1007}, unless: {TargetUserName: ["-", ""]}}
  process.user.domain:
    first: [{from: $process_account, before: \}, TargetDomainName]
    when: {$process.user.name: "*"}
  process.session.uid: {from: LogonId, when: {$class_uid: 1007}}
  process.parent_process.pid: {from: $actor.process.pid, type: int, when: {$class_uid: 1007, $launch: "yes"}}
  process.parent_process.uid: {from: ParentProcessGuid, when: {$process.parent_process.pid: "*"}}
  process.parent_process.name: {from: $actor.process.name, when: {$process.parent_process.pid: "*"}}
  process.parent_process.path: {from: $actor.process.file.path, when: {$process.parent_process.pid: "*"}}
  process.parent_process.cmd_line: {from: ParentCommandLine, when: {$process.parent_process.pid: "*"}}
  actual_permissions: {from: GrantedAccess, type: int, when: {$class_uid: 1007}}
  injection_type_id: {value: 1, type: int, when: {$class_uid: 1007, $event: sysmon 8}}
  exit_code: {from: Status, type: int, when: {$class_uid: 1007}}

  module.load_type_id: {value: 1, type: int, when: {$class_uid: 1005}}
  module.file.path: {from: ImageLoaded, when: {$class_uid: 1005}}
  module.file.name: {from: $loaded_name, when: {$class_uid: 1005}}
  module.file.type_id: {value: 1, type: int, when: {$class_uid: 1005}}
  module.file.company_name: {from: Company, when: {$class_uid: 1005}, unless: {Company: "-"}}
  module.file.desc: {from: Description, when: {$class_uid: 1005}, unless: {Description: "-"}}
  module.file.version: {from: FileVersion, when: {$class_uid: 1005}, unless: {FileVersion: "-"}}
  module.file.product.name: {from: Product, when: {$class_uid: 1005}, unless: {Product: "-"}}
  module.file.hashes: {items: *hashes, when: {$class_uid: 1005}}
  driver.file.path: {from: ImageLoaded, when: {$class_uid: 1002}}
  driver.file.name: {from: $loaded_name, when: {$class_uid: 1002}}
  driver.file.type_id: {value: 1, type: int, when: {$class_uid: 1002}}
  driver.file.hashes: {items: *hashes, when: {$class_uid: 1002}}

  file.path: {from: $file_path, when: {$class_uid: [1001, 4006]}}
  file.name: [{from: $file.path, after_last: \}, $file.path]
  file.type_id:
    from: $event
    lookup: {sysmon 9: 4, sysmon 17: 6, sysmon 18: 6, sysmon*: 1, "*": 0}
    type: int
    when: {$file.path: "*"}
  file.hashes: {items: *hashes, when: {$file.path: "*"}}
  share: {from: ShareName, when: {$class_uid: 4006}}

  reg_key.path: {from: $key_path, when: {$class_uid: 201001}}
  reg_value.path: {from: $key_path, when: {$class_uid: 201002}}
  reg_value.name:
    {first: [ObjectValueName, {from: $reg_value.path, after_last: \}, $reg_value.path], when: {$class_uid: 201002}}
  reg_value.reg_string_data: {first: [Details, NewValue], when: {$class_uid: 201002}}

  win_resource.name:
    {from: $resource_name, when: {$class_uid: 201003}, unless: {$resource_name: "-", $resource_uid: "*"}}
  win_resource.uid: {from: $resource_uid, when: {$class_uid: 201003}}
  win_resource.type: {from: ObjectType, when: {$class_uid: 201003}, unless: {ObjectType: "-"}}
  win_resource.type_id:
    from: $win_resource.type
    lookup: {Directory: 1, Event: 2, Timer: 3, Device: 4, Mutant: 5, File: 7, Token: 8, Thread: 9, Section: 10,
             WindowStation: 11, Driver: 15, SymbolicLink: 18, Process: 20, Desktop: 22, Key: 25, Semaphore: 28,
             Job: 29, Port: 30, ALPC Port: 32, SAM_ALIAS: 33, SAM_GROUP: 34, SAM_USER: 35, SAM_DOMAIN: 36,
             SAM_SERVER: 37, "*": 99}
    default: 0
    type: int
    when: {$class_uid: 201003}
  win_resource.svc_name: {from: ObjectServer, when: {$class_uid: 201003}}

  win_service.name: {from: $service_name, when: {$class_uid: 201004}}
  win_service.cmd_line: {first: [ImagePath, ServiceFileName], when: {$class_uid: 201004}}
  # Outside a service's creation, NXLog's AccountName is the account that wrote the log.
  win_service.service_start_name:
    first: [ServiceAccount, AccountName]
    when: {$class_uid: 201004, $win_service.cmd_line: "*"}
  win_service.service_start_type_id:
    first: [ServiceStartType, StartType, param3]
    lookup: {0: 1, 1: 2, 2: 3, 3: 4, 4: 5, boot start: 1, system start: 2, auto start: 3, demand start: 4, disabled: 5}
    default: 0
    type: int
    when: {$class_uid: 201004}
    unless: {$event: [services 7031, services 7034]}
  win_service.service_type_id:
    from: ServiceType
    lookup: {"0x1": 1, "0x2": 2, "0x10": 3, "0x20": 4, kernel mode driver: 1}
    default: 0
    type: int
    when: {$class_uid: 201004}
  job.name: {from: TaskName, when: {$class_uid: 1006}}
  job.cmd_line: {first: [TaskContent, TaskContentNew], after: <Command>, before: </Command>, when: {$class_uid: 1006}}
  script.script_content.value: {from: $script, when: {$class_uid: 1009}}
  script.type_id: {value: 2, type: int, when: {$class_uid: 1009}}
  script.uid: {from: ScriptBlockId, when: {$class_uid: 1009}}
  script.name: {from: Path, when: {$class_uid: 1009}, unless: {Path: ""}}
  log_name:
    first: [Event.UserData.LogFileCleared.Channel, winlog.user_data.Channel, {from: $metadata.log_name, when: {$metadata.event_code: [1100, 1102, 1105]}}]
    when: {$class_uid: 1008}
  log_type_id: {value: 1, type: int, when: {$class_uid: 1008}}
  finding_info.uid: {from: Detection ID, when: {$class_uid: 2004}}
  finding_info.title: {from: Threat Name, when: {$class_uid: 2004}}
  entity.name: {from: $entity_name, when: {$class_uid: 3004}}
  entity.uid: {first: [ObjectGUID, RuleId, SubcategoryGuid], when: {$class_uid: 3004}}
  entity.type:
    first:
      - ObjectClass
      - from: $event
        lookup: {sysmon 19: WMI Filter, sysmon 20: WMI Consumer, sysmon 21: WMI Binding, security 4719: Audit Policy,
                 security 494*: Firewall Rule, security 514*: Share}
    when: {$class_uid: 3004}

  user.name: {from: $user_name, when: {$class_uid: 300*}, unless: {$user_name: ["-", ""]}}
  user.uid: {from: $user_uid, when: {$class_uid: 300*}, unless: {$user_uid: ["-", ""]}}
  user.domain: {from: $user_domain, unless: {$user_domain: ["-", ""]}}
  user_result.name: {from: NewTargetUserName, when: {$class_uid: 3001}}
  group.name: {from: TargetUserName, when: {$class_uid: 3006}}
  group.uid: {from: TargetSid, when: {$class_uid: 3006}}
  group.domain: {from: TargetDomainName, when: {$class_uid: 3006}}
  privileges: {from: $rights, after: "", when: {$class_uid: [3003, 3005]}, split: "\n"}
  session.uid:
    - {first: [TargetLogonId, LogonID], when: {$class_uid: 3002}}
    - {from: SubjectLogonId, when: {$class_uid: 3003}}
  logon_type_id:
    from: LogonType
    lookup: {0: 1, 2: 2, 3: 3, 4: 4, 5: 5, 7: 7, 8: 8, 9: 9, 10: 10, 11: 11, 12: 12, 13: 13}
    type: int
    when: {$class_uid: 3002}
  logon_type:
    from: $logon_type_id
    lookup: {1: System, 2: Interactive, 3: Network, 4: Batch, 5: OS Service, 7: Unlock, 8: Network Cleartext,
             9: New Credentials, 10: Remote Interactive, 11: Cached Interactive, 12: Cached Remote Interactive,
             13: Cached Unlock}
  is_remote: {from: $logon_type_id, lookup: {3: true, 8: true, 10: true, 12: true, "*": false}, type: boolean}
  auth_protocol:
    first:
      - {from: AuthenticationPackageName, unless: {AuthenticationPackageName: "-"}}
      - from: $event
        lookup: {security 4768: Kerberos, security 4769: Kerberos, security 4770: Kerberos, security 4771: Kerberos,
                 security 4776: NTLM}
    when: {$class_uid: 3002}
  auth_protocol_id: {from: $auth_protocol, lookup: {NTLM: 1, Kerberos: 2, "*": 99}, type: int}
  service.name: {from: ServiceName, when: {$class_uid: 3002}}
  authentication_token.kerberos_flags: {from: TicketOptions, when: {$class_uid: 3002}}
  authentication_token.encryption_details.type:
    from: TicketEncryptionType
    lookup: {"0x1": DES-CBC-CRC, "0x3": DES-CBC-MD5, "0x11": AES128-CTS-HMAC-SHA1-96,
             "0x12": AES256-CTS-HMAC-SHA1-96, "0x17": RC4-HMAC, "0x18": RC4-HMAC-EXP}
    when: {$class_uid: 3002}

  src_endpoint.ip: {from: $source_ip, type: ip, when: {$class_uid: [300*, 400*]}}
  src_endpoint.hostname: {from: $source_host, when: {$class_uid: [300*, 400*]}, unless: {$source_host: ["-", ""]}}
  src_endpoint.port: {first: [SourcePort, IpPort], type: port, when: {$source_known: "*"}}
  dst_endpoint.ip:
    type: ip
    first: [{from: $destination, after: "", when: {$destination_v6: "*"}}, $destination]
    when: {$class_uid: 4001}
  dst_endpoint.hostname: {from: $destination_host, unless: {$destination_host: ["-", ""]}}
  dst_endpoint.port: {first: [DestinationPort, DestPort], type: port, when: {$dst_endpoint.ip: "*"}}
  connection_info.protocol_num: {first: [{from: $protocol, lookup: {icmp: 1, tcp: 6, udp: 17}}, $protocol], type: int}
  connection_info.protocol_name:
    {from: $connection_info.protocol_num, lookup: {1: icmp, 2: igmp, 6: tcp, 17: udp, 47: gre, 58: ipv6-icmp}}
  connection_info.direction_id:
    first: [Initiated, Direction]
    lookup: {"false": 1, "true": 2, "%%14592": 1, "%%14593": 2, Inbound: 1, Outbound: 2}
    default: 0
    type: int
    when: {$class_uid: 4001}
  connection_info.direction: {from: $connection_info.direction_id, lookup: {0: Unknown, 1: Inbound, 2: Outbound}}
  query.hostname: {from: QueryName, when: {$class_uid: 4003}}
  # As in `type:  5 cdn.example.com;::ffff:192.0.2.1;`.
  answers:
    each: QueryResults
    split: ;
    columns:
      rdata: {from: ., match: '^(?:type: +\d+ *|::ffff:)?(.*)$', absent: ["-"]}
    when: {$class_uid: 4003}
  rcode_id: {from: QueryStatus, lookup: {0: 0, 9001: 1, 9002: 2, 9003: 3, 9004: 4, 9005: 5}, type: int, when: {$class_uid: 4003}}
  rcode: {from: $rcode_id, lookup: {0: NoError, 1: FormError, 2: ServError, 3: NXDomain, 4: NotImp, 5: Refused}}

  # A Base Event has no other place for these.
  observables:
    items:
      - {type_id: {value: 2, type: int}, value: {first: [$source, Address, ClientIP], match: '^(?:::ffff:)?(.{2,})$', after: ""}}
      - {type_id: {value: 2, type: int}, value: {from: $destination, after: ""}}
      - {type_id: {value: 4, type: int}, value: {from: TargetUserName, after: "", unless: {TargetUserName: ["-", ""]}}}
      - {type_id: {value: 31, type: int}, value: {first: [TargetUserSid, TargetSid], after: "", match: '^S-1-[1-9].*'}}
      - {type_id: {value: 8, type: int}, value: $md5}
      - {type_id: {value: 8, type: int}, value: $sha1}
      - {type_id: {value: 8, type: int}, value: $sha256}
    when: {$class_uid: 0}

  metadata.event_code: [winlog.event_id, EventID.#text, EventID]
  metadata.log_name: [winlog.channel, Channel]
  metadata.log_provider: [winlog.provider_name, Provider.#attributes.Name, Provider_attributes.Name, SourceName]
  metadata.original_event_uid: [winlog.record_id, EventRecordID, RecordNumber]
  # A log that is made anew numbers its records from 1 again.
  metadata.uid: {join: [$metadata.original_event_uid, $time, $device.hostname, $metadata.log_name], with: /}
  metadata.product.name: {from: $family, lookup: {sysmon: Sysmon}, default: Microsoft Windows}
  metadata.product.vendor_name: {value: Microsoft}
  metadata.profiles: {value: [host, security_control]}

sigma:
  fields:
    EventID: $metadata.event_code
    Channel: $metadata.log_name
    Provider_Name: $metadata.log_provider
    Computer: $device.hostname
    EventRecordID: $metadata.original_event_uid
    Level:
      [Level, {from: log.level, lookup: {critical: 1, error: 2, warning: 3, information: 4, verbose: 5}}]
    Execution_ProcessID:
      [Execution.#attributes.ProcessID, Execution_attributes.ProcessID, winlog.process.pid, ExecutionProcessID]
    Execution_ThreadID:
      [Execution.#attributes.ThreadID, Execution_attributes.ThreadID, winlog.process.thread.id, ExecutionThreadID]
    Security_UserID: [Security.#attributes.UserID, Security_attributes.UserID, winlog.user.identifier, UserID]
    Provider_Guid: [Provider.#attributes.Guid, Provider_attributes.Guid, winlog.provider_guid, ProviderGuid]
    md5: $md5
    sha1: $sha1
    sha256: $sha256
    imphash: $imphash
    # The values that have no names. Shippers number them, or keep only the rendered message.
    Data:
      any: [Data.#text, {from: Data, unless: {Data.#text: "*"}}, {from: Message, unless: {Data: "*"}},
            param1, param2, param3, param4, param5, param6, param7, param8, param9, param10, param11, param12,
            param13, param14, param15, param16, param17, param18, param19, param20, param21, param22, param23,
            param24]

  serves:
    - {product: windows}
    - product: windows
      category: process_creation
      where:
        - {Channel: &sysmon Microsoft-Windows-Sysmon/Operational, EventID: 1}
        - {Channel: Security, EventID: 4688}
      fields:
        Image: [$process.file.path, Image, NewProcessName]
        ParentImage: [ParentImage, ParentProcessName]
        ProcessId: [$process.pid, ProcessId]
        ParentProcessId: [$process.parent_process.pid, ParentProcessId]
        IntegrityLevel: [IntegrityLevel, $process.integrity]
        # 4688 names a target only if the new process has another user than its creator.
        User:
          - User
          - {join: [TargetDomainName, TargetUserName], with: \, unless: {TargetUserName: ["-", ""]}}
          - {join: [SubjectDomainName, SubjectUserName], with: \}
        LogonId: [LogonId, {from: TargetLogonId, unless: {TargetLogonId: "0x0"}}, SubjectLogonId]
    - {product: windows, category: file_change, where: {Channel: *sysmon, EventID: 2}}
    - {product: windows, category: network_connection, where: {Channel: *sysmon, EventID: 3}}
    - {product: windows, category: sysmon_status, where: {Channel: *sysmon, EventID: [4, 16]}}
    - {product: windows, category: process_termination, where: {Channel: *sysmon, EventID: 5}}
    - {product: windows, category: driver_load, where: {Channel: *sysmon, EventID: 6}}
    - {product: windows, category: image_load, where: {Channel: *sysmon, EventID: 7}}
    - {product: windows, category: create_remote_thread, where: {Channel: *sysmon, EventID: 8}}
    - {product: windows, category: raw_access_thread, where: {Channel: *sysmon, EventID: 9}}
    - {product: windows, category: process_access, where: {Channel: *sysmon, EventID: 10}}
    - {product: windows, category: file_event, where: {Channel: *sysmon, EventID: 11}}
    - {product: windows, category: registry_event, where: {Channel: *sysmon, EventID: [12, 13, 14]}}
    - {product: windows, category: registry_set, where: {Channel: *sysmon, EventID: 13}}
    - {product: windows, category: registry_rename, where: {Channel: *sysmon, EventID: 14}}
    - {product: windows, category: create_stream_hash, where: {Channel: *sysmon, EventID: 15}}
    - {product: windows, category: pipe_created, where: {Channel: *sysmon, EventID: [17, 18]}}
    - {product: windows, category: wmi_event, where: {Channel: *sysmon, EventID: [19, 20, 21]}}
    - {product: windows, category: dns_query, where: {Channel: *sysmon, EventID: 22}}
    - {product: windows, category: file_delete, where: {Channel: *sysmon, EventID: [23, 26]}}
    - {product: windows, category: clipboard_capture, where: {Channel: *sysmon, EventID: 24}}
    - {product: windows, category: process_tampering, where: {Channel: *sysmon, EventID: 25}}
    - {product: windows, category: file_delete_detected, where: {Channel: *sysmon, EventID: 26}}
    - {product: windows, category: file_block_executable, where: {Channel: *sysmon, EventID: 27}}
    - {product: windows, category: file_block_shredding, where: {Channel: *sysmon, EventID: 28}}
    - {product: windows, category: file_executable_detected, where: {Channel: *sysmon, EventID: 29}}
    - {product: windows, category: sysmon_error, where: {Channel: *sysmon, EventID: 255}}
    # NXLog puts the event's level in place of Sysmon's EventType.
    - product: windows
      category: registry_add
      where: {Channel: *sysmon, EventID: 12, EventType: [Create*, INFO]}
    - product: windows
      category: registry_delete
      where: {Channel: *sysmon, EventID: 12, EventType: [Delete*, INFO]}
    - product: windows
      category: file_access
      where:
        - {Provider_Name: Microsoft-Windows-Kernel-File}
        - {Channel: Security, EventID: 4663, ObjectType: File}
      fields: {FileName: [FileName, ObjectName], Image: [Image, ProcessName]}
    - {product: windows, category: file_rename, where: {Provider_Name: Microsoft-Windows-Kernel-File}}
    - product: windows
      category: ps_module
      where:
        Channel: &powershell [Microsoft-Windows-PowerShell/Operational, PowerShellCore/Operational]
        EventID: 4103
    - {product: windows, category: ps_script, where: {Channel: *powershell, EventID: 4104}}
    - {product: windows, category: ps_classic_start, where: {Channel: &classic Windows PowerShell, EventID: 400}}
    - {product: windows, category: ps_classic_provider_start, where: {Channel: *classic, EventID: 600}}
    - {product: windows, category: ps_classic_script, where: {Channel: *classic, EventID: 800}}

    - {product: windows, service: application, where: {Channel: Application}}
    - product: windows
      service: application-experience
      where: {Channel: Microsoft-Windows-Application-Experience/*}
    - {product: windows, service: applocker, where: {Channel: Microsoft-Windows-AppLocker/*}}
    - product: windows
      service: appmodel-runtime
      where: {Channel: Microsoft-Windows-AppModel-Runtime/Admin}
    - product: windows
      service: appxdeployment-server
      where: {Channel: Microsoft-Windows-AppXDeploymentServer/Operational}
    - product: windows
      service: appxpackaging-om
      where: {Channel: Microsoft-Windows-AppxPackaging/Operational}
    - {product: windows, service: bitlocker, where: {Channel: Microsoft-Windows-BitLocker/*}}
    - {product: windows, service: bits-client, where: {Channel: Microsoft-Windows-Bits-Client/Operational}}
    - {product: windows, service: capi2, where: {Channel: Microsoft-Windows-CAPI2/Operational}}
    - product: windows
      service: certificateservicesclient-lifecycle-system
      where: {Channel: Microsoft-Windows-CertificateServicesClient-Lifecycle-System/Operational}
    - {product: windows, service: dhcp, where: {Channel: Microsoft-Windows-DHCP-Server/Operational}}
    - product: windows
      service: diagnosis-scripted
      where: {Channel: Microsoft-Windows-Diagnosis-Scripted/Operational}
    - product: windows
      service: dns-client
      where: {Channel: [Microsoft-Windows-DNS Client Events/Operational, Microsoft-Windows-DNS-Client/Operational]}
    - {product: windows, service: dns-server, where: {Channel: DNS Server}}
    - product: windows
      service: dns-server-analytic
      where: {Channel: Microsoft-Windows-DNS*Server/Analytical}
    - {product: windows, service: dns-server-audit, where: {Channel: Microsoft-Windows-DNS*Server/Audit}}
    - product: windows
      service: driver-framework
      where: {Channel: Microsoft-Windows-DriverFrameworks-UserMode/Operational}
    - product: windows
      service: firewall-as
      where: {Channel: Microsoft-Windows-Windows Firewall With Advanced Security/Firewall}
    - {product: windows, service: hyper-v-worker, where: {Channel: Microsoft-Windows-Hyper-V-Worker*}}
    - product: windows
      service: iis-configuration
      where: {Channel: Microsoft-IIS-Configuration/Operational}
    - product: windows
      service: kernel-event-tracing
      where: {Channel: Microsoft-Windows-Kernel-EventTracing*}
    - {product: windows, service: kernel-shimengine, where: {Channel: Microsoft-Windows-Kernel-ShimEngine/*}}
    - {product: windows, service: [ldap, ldap_debug], where: {Channel: Microsoft-Windows-LDAP-Client/Debug}}
    - {product: windows, service: lsa-server, where: {Channel: Microsoft-Windows-LSA/Operational}}
    - {product: windows, service: msexchange-management, where: {Channel: MSExchange Management}}
    - {product: windows, service: ntfs, where: {Channel: Microsoft-Windows-Ntfs/Operational}}
    - {product: windows, service: ntlm, where: {Channel: Microsoft-Windows-NTLM/Operational}}
    - {product: windows, service: openssh, where: {Channel: OpenSSH/Operational}}
    - {product: windows, service: powershell, where: {Channel: *powershell}}
    - {product: windows, service: powershell-classic, where: {Channel: *classic}}
    - {product: windows, service: printservice-admin, where: {Channel: Microsoft-Windows-PrintService/Admin}}
    - product: windows
      service: printservice-operational
      where: {Channel: Microsoft-Windows-PrintService/Operational}
    - product: windows
      service: security
      where: {Channel: Security}
      fields:
        # Winlogbeat writes words, and NXLog a signed number.
        Keywords:
          - first: [{from: winlog.keywords, at: 0}, Keywords]
            lookup: {Audit Success: "0x8020000000000000", "-9214364837600034816": "0x8020000000000000",
                     Audit Failure: "0x8010000000000000", "-9218868437227405312": "0x8010000000000000"}
          - Keywords
    - product: windows
      service: security-mitigations
      where: {Channel: Microsoft-Windows-Security-Mitigations/*}
    - {product: windows, service: sense, where: {Channel: Microsoft-Windows-SENSE/Operational}}
    - product: windows
      service: [servicebus-client, microsoft-servicebus-client]
      where: {Channel: Microsoft-ServiceBus-Client*}
    - {product: windows, service: shell-core, where: {Channel: Microsoft-Windows-Shell-Core/Operational}}
    - product: windows
      service: smbclient-connectivity
      where: {Channel: Microsoft-Windows-SmbClient/Connectivity}
    - {product: windows, service: smbclient-security, where: {Channel: Microsoft-Windows-SmbClient/Security}}
    - product: windows
      service: smbserver-connectivity
      where: {Channel: Microsoft-Windows-SMBServer/Connectivity}
    - {product: windows, service: sysmon, where: {Channel: *sysmon}}
    - product: windows
      service: taskscheduler
      where: {Channel: Microsoft-Windows-TaskScheduler/Operational}
    - product: windows
      service: terminalservices-localsessionmanager
      where: {Channel: Microsoft-Windows-TerminalServices-LocalSessionManager/Operational}
    - {product: windows, service: vhdmp, where: {Channel: Microsoft-Windows-VHDMP*Operational}}
    - product: windows
      service: wmi
      where: {Channel: Microsoft-Windows-WMI-Activity/Operational}
      # In nested events, the envelope has taken the name.
      fields: {Provider: [UserData.Provider, Provider]}
    - product: windows
      service: system
      where: {Channel: System}
      fields:
        # Of a log that was cleared.
        Channel: [$log_name, $metadata.log_name]
        ServiceName: [ServiceName, {from: param1, when: {$event: services 7036}}]
    # Rules leave the spaces out of these names.
    - product: windows
      service: codeintegrity-operational
      where: {Channel: Microsoft-Windows-CodeIntegrity/Operational}
      fields:
        FileNameBuffer: [FileNameBuffer, File Name]
        ProcessNameBuffer: [ProcessNameBuffer, Process Name]
        RequestedPolicy: [RequestedPolicy, Requested Signing Level]
    - product: windows
      service: windefend
      where: {Channel: &defender Microsoft-Windows-Windows Defender/Operational}
      fields:
        NewValue: [New Value, NewValue]
        OldValue: [Old Value, OldValue]
        ProcessName: [Process Name, ProcessName]
        SourceName: Source Name
        Feature_Name: [Feature Name, Feature_Name]
    - category: antivirus
      where: {Channel: *defender, EventID: [1006, 1116]}
      fields: {Signature: Threat Name, Filename: [Path, Path Found], Action: Action Name}

    - {product: linux, category: process_creation, where: {Channel: &linux Linux-Sysmon/Operational, EventID: 1}}
    - {product: linux, category: network_connection, where: {Channel: *linux, EventID: 3}}
    - {product: linux, category: file_event, where: {Channel: *linux, EventID: 11}}

  found_in:
    - {fields: [ParentImage, ParentProcessGuid, ParentProcessId], when: {$event: sysmon 1}}
    - fields: [SourceImage, SourceProcessGuid, SourceProcessId, TargetImage, TargetProcessGuid, TargetProcessId]
      when: {$event: [sysmon 8, sysmon 10]}
    - {fields: Image, unless: {$event: [security *, sysmon 8, sysmon 10]}}
    - fields: [TargetObject, Details, SourceIp, SourcePort, DestinationIp, DestinationPort]
      when: {$family: sysmon}
    - {fields: SourceHostname, when: {$event: sysmon 3}}
    - {fields: TargetFilename, when: {$family: sysmon}, unless: {$event: [sysmon 9, sysmon 17, sysmon 18]}}
    - {fields: Device, when: {$event: sysmon 9}}
    - {fields: PipeName, when: {$event: [sysmon 17, sysmon 18]}}
    - {fields: Name, when: {$event: [sysmon 19, sysmon 20]}}
    - {fields: Consumer, when: {$event: sysmon 21}}

    - {fields: SubjectUserSid, when: {$event: [security *, log 1102]}}
    - {fields: [SubjectUserName, SubjectDomainName], unless: {$family: sysmon}}
    - {fields: TargetDomainName, when: {$family: security}}
    - {fields: TargetUserName, when: {$family: security}, unless: {$event: security 4781}}
    - {fields: ObjectValueName, when: {$event: security 4657}}
    - fields: ProcessName
      when: {$family: security}
      unless: {$event: [security 4688, security 4798, security 4799, security 515*]}
    - {fields: ProcessName, when: {$family: other}, unless: {$metadata.log_provider: Linux-Sysmon}}
    - {fields: [NewProcessName, NewProcessId, ParentProcessName], when: {$event: security 4688}}
    - {fields: [CallerProcessName, CallerProcessId], when: {$event: [security 4798, security 4799]}}
    - {fields: [Application, SourceAddress, SourcePort], when: {$event: security 515*}}
    - {fields: ProcessID, when: {$event: [security 5156, security 5157]}}
    - {fields: [WorkstationName, AuthenticationPackageName], when: {$event: [security 4624, security 4625]}}
    - fields: TargetUserSid
      when: {$event: [security 4624, security 4625, security 4634, security 4647, security 4800, security 4801]}
    - {fields: TargetServerName, when: {$event: security 4648}}
    - {fields: Workstation, when: {$event: security 4776}}
    - fields: [AccountDomain, ClientAddress, ClientName, LogonID]
      when: {$event: [security 4778, security 4779]}
    - {fields: OldTargetUserName, when: {$event: security 4781}}
    - {fields: ObjectName, when: {$family: security}, unless: {$event: [security 4673, security 5447]}}
    - {fields: Service, when: {$event: security 4673}}
    - {fields: SourceHandleId, when: {$event: security 4690}}
    - {fields: [FilterName, FilterKey], when: {$event: security 5447}}
    - {fields: [ServiceFileName, ServiceAccount], when: {$event: security 4697}}
    - {fields: [SubcategoryId, SubcategoryGuid], when: {$event: security 4719}}
    - {fields: [RuleName, RuleId], when: {$event: security 494*}}
    - {fields: ObjectDN, when: {$event: [security 5136, security 5137, security 5141]}}
    - {fields: ObjectClass, when: {$event: [security 513*, security 5141]}}
    - {fields: NewObjectDN, when: {$event: security 5139}}
    - {fields: ShareName, when: {$event: [security 5142, security 5143, security 5144]}}
    - {fields: RelativeTargetName, when: {$event: security 5145}}

    - {fields: param1, when: {$family: services}, unless: {$event: services 7045}}
    - {fields: Payload, when: {$event: powershell 4103}}
    - fields: [Execution.#attributes.ProcessID, Execution_attributes.ProcessID, winlog.process.pid,
               ExecutionProcessID, ProcessID]
      when: {$family: powershell}
