name: crowdstrike
description: CrowdStrike Falcon Data Replicator events and the Event Streams API
extends: _ocsf
format:
  type: json
  lift: [event]
recognise:
  - when: {event_simpleName: "*", aid: "*", cid: "*"}
  - when: {ExternalApiType: "*", timestamp: "*"}
  - when: {metadata.eventType: "*", metadata.eventCreationTime: "*"}

fields:
  kind: $metadata.event_code
  # There is one such event for each file format.
  written: {from: $kind, before: Written}
  audit: {value: "yes", when: {$kind: [AuthActivityAuditEvent, UserActivityAuditEvent, APIActivityAuditEvent]}}
  finding: {first: [CompositeId, DetectId, IncidentID, ContextEventId], type: string, unless: {event_simpleName: "*"}}

  # CLASS/ACTIVITY NAME
  meaning:
    - from: OperationName
      lookup:
        userAuthenticate: 3002/1 Logon
        twoFactorAuthenticate: 3002/1 Logon
        saml2Assert: 3002/1 Logon
        createUser: 3001/1 Create
        activateUser: 3001/2 Enable
        changePassword: 3001/3 Password Change
        confirmResetPassword: 3001/4 Password Reset
        deactivateUser: 3001/5 Disable
        deleteUser: 3001/6 Delete
        grantUserRoles: 3001/7 Attach Policy
        revokeUserRoles: 3001/8 Detach Policy
        create*: 6003/1 Create
        Create*: 6003/1 Create
        update*: 6003/3 Update
        Update*: 6003/3 Update
        detection_update: 6003/3 Update
        delete*: 6003/4 Delete
        Delete*: 6003/4 Delete
        remove*: 6003/4 Delete
        "*": 6003/99
      when: {$audit: "yes"}
    - {value: 2004/1 Create, when: {$finding: "*"}}
    - {value: 1001/1 Create, when: {$written: "*", TargetFileName: "*"}}
    - from: RegOperationType
      lookup: {1: 201002/2 Set, 2: 201002/4 Delete, 3: 201001/1 Create, 4: 201001/4 Delete,
               5: 201001/6 Set Security, 7: 201001/5 Rename, 8: 201001/2 Read}
    - from: $kind
      default: 0/99
      lookup:
        ProcessRollup2: 1007/1 Launch
        SyntheticProcessRollup2: 1007/1 Launch
        ProcessBlocked: 1007/1 Launch
        EndOfProcess: 1007/2 Terminate
        TerminateProcess: 1007/2 Terminate
        InjectedThread: 1007/4 Inject
        BrowserInjectedThread: 1007/4 Inject
        DocumentProgramInjectedThread: 1007/4 Inject
        DllInjection: 1007/4 Inject
        ProcessInjection: 1007/4 Inject
        NetworkConnectIP*: 4001/1 Open
        NetworkReceiveAcceptIP*: 4001/1 Open
        NetworkCloseIP*: 4001/2 Close
        NetworkListenIP*: 4001/7 Listen
        DnsRequest: 4003/1 Query
        SuspiciousDnsRequest: 4003/1 Query
        UserLogon: 3002/1 Logon
        UserLogonFailed*: 3002/1 Logon
        UserLogoff: 3002/2 Logoff
        UserAccountCreated: 3001/1 Create
        UserAccountDeleted: 3001/6 Delete
        DirectoryCreate: 1001/1 Create
        FileCreateInfo: 1001/1 Create
        FileOpenInfo: 1001/14 Open
        CriticalFileAccessed: 1001/14 Open
        CriticalFileModified: 1001/3 Update
        FileRenameInfo: 1001/5 Rename
        NewExecutableRenamed: 1001/5 Rename
        FileDeleteInfo: 1001/4 Delete
        ExecutableDeleted: 1001/4 Delete
        ImageHash: 1005/1 Load
        ClassifiedModuleLoad: 1005/1 Load
        UnsignedModuleLoad: 1005/1 Load
        DriverLoad: 1002/1 Load
        ScheduledTaskRegistered: 1006/1 Create
        ScheduledTaskModified: 1006/2 Update
        ScheduledTaskDeleted: 1006/3 Delete
        CreateService: 201004/1 Create
        ModifyServiceBinary: 201004/2 Reconfigure
        ServiceStarted: 201004/3 Start
        ServiceStopped: 201004/4 Stop
        ScriptControlScanTelemetry: 1009/1 Execute
        ScriptControlDetectInfo: 1009/1 Execute
        CommandHistory: 1009/1 Execute
  wanted: {from: $meaning, before: /, type: int}
  # An event has its class only with the objects that the class requires.
  complete:
    type: string
    first:
      - {value: "yes", when: {$wanted: [0, 2004]}}
      - {from: TargetProcessId, when: {$wanted: 1007}}
      - {from: $local_ip, when: {$wanted: 4001}}
      - {from: DomainName, when: {$wanted: 4003}}
      - {from: TargetFileName, when: {$wanted: 1001}}
      - {from: ImageFileName, when: {$wanted: [1002, 1005]}}
      - {from: RegObjectName, when: {$wanted: [201001, 201002]}}
      - {from: TaskName, when: {$wanted: 1006}}
      - {from: ServiceDisplayName, when: {$wanted: 201004}}
      - {from: $script, when: {$wanted: 1009}}
      - {from: $account, when: {$wanted: [3001, 3002]}}
      - {from: UserId, when: {$wanted: 6003, $caller_ip: "*"}}
  activity: [{from: $meaning, when: {$complete: "*"}}, {value: 0/99}]
  launch: {value: "yes", when: {$type_uid: 100701}}

  local_ip: {first: [LocalAddressIP4, LocalAddressIP6], type: ip}
  remote_ip: {first: [RemoteAddressIP4, RemoteAddressIP6], type: ip}
  caller_ip: {from: UserIp, type: ip}
  inbound: {value: "yes", when: {ConnectionDirection: 1}}
  script: [ScriptContent, CommandHistory]
  account:
    type: string
    first:
      - {from: AuditKeyValues, find: {Key: target_name}, get: ValueString, when: {$wanted: 3001}}
      - {from: UserId, when: {$wanted: 3002}}
      - UserName
  image_name: [{from: ImageFileName, after_last: \}, {from: ImageFileName, after_last: /}, ImageFileName]
  # The sensor writes zeros for a hash that it did not take.
  md5: {first: [MD5HashData, MD5String], absent: ["00000000000000000000000000000000"]}
  sha1: {first: [SHA1HashData, SHA1String], absent: ["0000000000000000000000000000000000000000"]}
  sha256:
    first: [SHA256HashData, SHA256String]
    absent: ["0000000000000000000000000000000000000000000000000000000000000000"]
  device_known: [$device.uid, $device.hostname]
  actor_known: [$actor.process.uid, $actor.user.name, $actor.user.uid]

columns:
  # `timestamp` is when the cloud took the event in, which for a host that was offline is much later.
  ts:
    type: timestamp
    first:
      - metadata.eventCreationTime
      - ContextTimeStamp
      - {from: ProcessStartTime, when: {event_simpleName: ProcessRollup2}}
      - timestamp
      - UTCTimestamp
      - Time
      - _time
  class_uid: {from: $activity, before: /, type: int}
  activity_id: {from: $activity, match: '/(\d+)', type: int}
  activity_name: [{from: $activity, after: " "}, OperationName, $kind, {value: Other}]
  severity_id:
    from: SeverityName
    lookup: {Informational: 1, Low: 2, Medium: 3, High: 4, Critical: 5}
    default: 1
    type: int
  status_id:
    type: int
    first:
      - {from: $kind, lookup: {UserLogon: 1, UserLogonFailed*: 2, ProcessBlocked: 2}}
      - {from: Success, lookup: {"true": 1, "false": 2}, when: {$audit: "yes"}}
    unless: {$class_uid: 2004}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  status_code: {from: Status, when: {$class_uid: 3002}}
  status_detail: PatternDispositionDescription
  is_alert: {value: true, type: boolean, when: {$class_uid: 2004}}

  device.uid: [aid, AgentId, SensorId, AgentIdString]
  device.hostname: [ComputerName, Hostname, HostnameField]
  device.ip: {first: [LocalIP, aip], type: ip, when: {$device_known: "*"}}
  device.type_id: {value: 0, type: int, when: {$device_known: "*"}}
  device.os.name:
    first: [event_platform, PlatformName]
    lookup: {Win*: Windows, Mac: macOS, Lin*: Linux, iOS: iOS, Android: Android}
    when: {$device_known: "*"}
  device.os.type_id:
    {from: $device.os.name, lookup: {Windows: 100, Linux: 200, Android: 201, macOS: 300, iOS: 301}, type: int}

  # Falcon's process ids are its own, and unique on a host. RawProcessId is the operating system's.
  actor.process.uid: [{from: ParentProcessId, when: {$launch: "yes"}}, ContextProcessId, RpcClientProcessId]
  actor.process.name:
    {first: [{from: ParentBaseFileName, when: {$launch: "yes"}}, ContextBaseFileName], when: {$actor.process.uid: "*"}}
  actor.user.name: [{from: UserId, when: {$audit: "yes"}}, {from: UserName, unless: {$class_uid: [1007, 2004, 300*]}}]
  actor.user.uid: [FileOperatorSid, {from: UserSid, unless: {$class_uid: [1007, 300*]}}]
  # These classes require an actor.
  actor.app_name:
    value: Falcon sensor
    when: {$class_uid: [1001, 1002, 1005, 1007, 1009, 2010*]}
    unless: {$actor_known: "*"}

  process.uid: {from: TargetProcessId, when: {$class_uid: 1007}}
  process.pid: {from: RawProcessId, type: int, when: {$class_uid: 1007}}
  process.name: $process.file.name
  process.cmd_line: {from: CommandLine, when: {$class_uid: 1007}}
  process.created_time: {from: ProcessStartTime, type: epoch_ms, when: {$class_uid: 1007}}
  process.integrity_id:
    from: IntegrityLevel
    lookup: {0: 1, 4096: 2, 8192: 3, 8448: 3, 12288: 4, 16384: 5, 20480: 6}
    type: int
    when: {$class_uid: 1007}
  process.file.path: {from: ImageFileName, when: {$class_uid: 1007}}
  process.file.name: {from: $image_name, when: {$class_uid: 1007}}
  process.file.type_id: {value: 1, type: int, when: {$process.file.path: "*"}}
  process.file.hashes:
    items: &hashes
      - {value: $md5, algorithm_id: {value: 1, type: int}, algorithm: {value: MD5}}
      - {value: $sha1, algorithm_id: {value: 2, type: int}, algorithm: {value: SHA-1}}
      - {value: $sha256, algorithm_id: {value: 3, type: int}, algorithm: {value: SHA-256}}
    when: {$process.file.path: "*"}
  process.user.uid: {first: [UserSid, UID], when: {$class_uid: 1007}}
  process.user.name: {from: UserName, when: {$class_uid: 1007}}
  process.session.uid: {from: AuthenticationId, when: {$class_uid: 1007}}
  process.parent_process.uid: {from: ParentProcessId, when: {$class_uid: 1007}}
  process.parent_process.name: {from: ParentBaseFileName, when: {$process.parent_process.uid: "*"}}
  exit_code: {from: ExitCode, type: int, when: {$class_uid: 1007}}

  module.load_type_id: {value: 1, type: int, when: {$class_uid: 1005}}
  module.file.path: {from: ImageFileName, when: {$class_uid: 1005}}
  module.file.name: {from: $image_name, when: {$class_uid: 1005}}
  module.file.type_id: {value: 1, type: int, when: {$class_uid: 1005}}
  module.file.hashes: {items: *hashes, when: {$class_uid: 1005}}
  driver.file.path: {from: ImageFileName, when: {$class_uid: 1002}}
  driver.file.name: {from: $image_name, when: {$class_uid: 1002}}
  driver.file.type_id: {value: 1, type: int, when: {$class_uid: 1002}}
  driver.file.hashes: {items: *hashes, when: {$class_uid: 1002}}
  file.path: {first: [{from: SourceFileName, when: {$activity_id: 5}}, TargetFileName], when: {$class_uid: 1001}}
  file.name: [{from: $file.path, after_last: \}, {from: $file.path, after_last: /}, $file.path]
  file.type_id: {from: $kind, lookup: {DirectoryCreate: 2, "*": 1}, type: int, when: {$class_uid: 1001}}
  file.size: {from: Size, type: long, when: {$class_uid: 1001}}
  file.hashes: {items: *hashes, when: {$class_uid: 1001}}
  file_result.path: {from: TargetFileName, when: {$type_uid: 100105}}
  file_result.name:
    [{from: $file_result.path, after_last: \}, {from: $file_result.path, after_last: /}, $file_result.path]
  file_result.type_id: {value: 1, type: int, when: {$type_uid: 100105}}
  reg_key.path: {from: RegObjectName, when: {$class_uid: 201001}}
  reg_value.path: {from: RegObjectName, when: {$class_uid: 201002}}
  reg_value.name: {from: RegValueName, default: "", when: {$class_uid: 201002}}
  reg_value.reg_string_data: {from: RegStringValue, when: {$class_uid: 201002}}
  job.name: {from: TaskName, when: {$class_uid: 1006}}
  job.cmd_line:
    first: [{join: [TaskExecCommand, TaskExecArguments], with: " ", unless: {TaskExecArguments: ""}}, TaskExecCommand]
    when: {$class_uid: 1006}
  win_service.name: {from: ServiceDisplayName, when: {$class_uid: 201004}}
  win_service.cmd_line: {first: [ServiceImagePath, CommandLine], when: {$class_uid: 201004}}
  win_service.service_start_type_id:
    {from: ServiceStart, lookup: {0: 1, 1: 2, 2: 3, 3: 4, 4: 5}, default: 0, type: int, when: {$class_uid: 201004}}
  script.script_content.value: {from: $script, when: {$class_uid: 1009}}
  script.name: {from: ScriptContentName, when: {$class_uid: 1009}}
  script.type_id: {value: 0, type: int, when: {$class_uid: 1009}}

  src_endpoint.ip:
    type: ip
    first:
      - {first: [{from: $remote_ip, when: {$inbound: "yes"}}, $local_ip], when: {$class_uid: 4001}}
      - {first: [$caller_ip, $remote_ip], when: {$class_uid: [300*, 6003]}}
  src_endpoint.port:
    {first: [{from: RemotePort, when: {$inbound: "yes"}}, LocalPort], type: port, when: {$class_uid: 4001}}
  src_endpoint.uid: {from: $device.uid, when: {$class_uid: 4003}}
  dst_endpoint.ip:
    type: ip
    first:
      - {first: [{from: $local_ip, when: {$inbound: "yes"}}, $remote_ip], when: {$class_uid: 4001}, unless: {$activity_id: 7}}
      - {from: RespondingDnsServer, when: {$class_uid: 4003}}
  dst_endpoint.port:
    {first: [{from: LocalPort, when: {$inbound: "yes"}}, RemotePort], type: port, when: {$dst_endpoint.ip: "*"}}
  dst_endpoint.uid: {from: $device.uid, when: {$class_uid: 3002}}
  connection_info.protocol_num: {from: Protocol, type: int, when: {$class_uid: 4001}}
  connection_info.protocol_name:
    {from: $connection_info.protocol_num, lookup: {1: icmp, 2: igmp, 6: tcp, 17: udp, 47: gre, 58: ipv6-icmp}}
  connection_info.direction_id:
    {from: ConnectionDirection, lookup: {0: 2, 1: 1}, default: 0, type: int, when: {$class_uid: 4001}}
  connection_info.direction: {from: $connection_info.direction_id, lookup: {0: Unknown, 1: Inbound, 2: Outbound}}
  query.hostname: {from: DomainName, when: {$class_uid: 4003}}
  query.type:
    from: RequestType
    lookup: {1: A, 2: NS, 5: CNAME, 6: SOA, 12: PTR, 15: MX, 16: TXT, 28: AAAA, 33: SRV, 65: HTTPS, 255: ANY}
    when: {$class_uid: 4003}
  answers:
    items:
      - {rdata: FirstIP4Record, type: {value: A}}
      - {rdata: FirstIP6Record, type: {value: AAAA}}
    when: {$class_uid: 4003}

  user.name: {from: $account, when: {$class_uid: 300*}}
  user.uid: {first: [UserSid, UID], when: {$class_uid: 300*}}
  user.domain: {from: LogonDomain, when: {$class_uid: 300*}}
  session.uid: {from: AuthenticationId, when: {$class_uid: 3002}}
  logon_type_id:
    from: LogonType
    lookup: {0: 1, 2: 2, 3: 3, 4: 4, 5: 5, 7: 7, 8: 8, 9: 9, 10: 10, 11: 11, 12: 12, 13: 13}
    type: int
    when: {$class_uid: 3002}
  auth_protocol: {from: AuthenticationPackage, when: {$class_uid: 3002}}
  is_mfa: {value: true, type: boolean, when: {$class_uid: 3002, OperationName: twoFactorAuthenticate}}
  service.name:
    - {from: ServiceName, default: Falcon, when: {$class_uid: 3002, $audit: "yes"}}
    - {value: Falcon, when: {$class_uid: 3002}, unless: {$device.uid: "*"}}
  api.operation: {from: OperationName, when: {$class_uid: 6003}}
  api.service.name: {from: ServiceName, when: {$class_uid: 6003}}

  finding_info.uid: {from: $finding, when: {$class_uid: 2004}}
  finding_info.title: {first: [DetectName, Name, $kind], when: {$class_uid: 2004}}
  finding_info.desc: {first: [DetectDescription, Description], when: {$class_uid: 2004}}
  finding_info.src_url: {from: FalconHostLink, when: {$class_uid: 2004}}
  finding_info.attacks:
    items:
      - {tactic.name: Tactic, technique.name: Technique}
    when: {$class_uid: 2004}
  evidences:
    items:
      - process.uid: ProcessId
        process.name: {from: FileName, optional: true}
        process.cmd_line: {from: CommandLine, optional: true}
        process.user.name: {from: UserName, optional: true}
        process.parent_process.uid: {from: ParentProcessId, optional: true}
        process.parent_process.name: {from: ParentImageFileName, when: {ParentProcessId: "*"}, optional: true}
        process.parent_process.cmd_line: {from: ParentCommandLine, when: {ParentProcessId: "*"}, optional: true}
    when: {$class_uid: 2004}

  metadata.event_code: [event_simpleName, metadata.eventType, {from: ExternalApiType, after: Event_}]
  metadata.uid: {from: id, when: {event_simpleName: "*"}}
  metadata.original_event_uid: metadata.offset
  metadata.tenant_uid: [cid, metadata.customerIDString, CustomerIdString]
  metadata.logged_time: {from: timestamp, type: epoch_ms}
  metadata.product.name: {value: Falcon}
  metadata.product.vendor_name: {value: CrowdStrike}
  metadata.profiles: {value: [host]}

sigma:
  # Not for Windows: the sensor writes a path with its volume's device, and rules' exceptions with a drive.
  serves:
    - product: linux
      category: process_creation
      where: {type_uid: 100701, device.os.type_id: 200}
      lacks: "*"
      fields: &process {Image: $process.file.path, CommandLine: $process.cmd_line, User: $process.user.name}
    - product: macos
      category: process_creation
      where: {type_uid: 100701, device.os.type_id: 300}
      lacks: "*"
      fields: *process
