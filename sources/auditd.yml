name: auditd
description: Linux audit records
extends: _ocsf
recognise:
  - when: {type: "*", event_id: "*", timestamp: "*", serial: "*"}
format:
  type: auditd
  # What ausearch prints between events.
  not_events: {matches: '^(----$|time->)'}

fields:
  # The kernel's own log has numbers.
  record:
    - from: type
      lookup: {1100: USER_AUTH, 1102: USER_MGMT, 1105: USER_START, 1106: USER_END, 1108: USER_CHAUTHTOK,
               1112: USER_LOGIN, 1113: USER_LOGOUT, 1114: ADD_USER, 1115: DEL_USER, 1116: ADD_GROUP,
               1117: DEL_GROUP, 1123: USER_CMD, 1130: SERVICE_START, 1131: SERVICE_STOP, 1135: ACCT_LOCK,
               1136: ACCT_UNLOCK, 1300: SYSCALL, 1302: PATH, 1306: SOCKADDR, 1307: CWD,
               1309: EXECVE, 1327: PROCTITLE, 1400: AVC, 1701: ANOM_ABEND}
    - type
  call_number: {join: [arch, syscall], with: "/"}
  # Of x86-64, AArch64 and x86.
  call:
    - enriched.syscall
    - from: $call_number
      lookup:
        {c000003e/59: execve, c000003e/322: execveat, c000003e/105: setuid, c000003e/113: setreuid,
         c000003e/117: setresuid, c00000b7/221: execve, c00000b7/281: execveat, c00000b7/146: setuid,
         c00000b7/145: setreuid, c00000b7/147: setresuid, 40000003/11: execve, 40000003/358: execveat,
         40000003/23: setuid, 40000003/70: setreuid, 40000003/164: setresuid, 40000003/213: setuid32,
         40000003/203: setreuid32, 40000003/208: setresuid32}
  account_id: {from: id, unless: {id: ["4294967295", "-1"]}}
  account: [acct, enriched.id]
  has_account: [$account, $account_id]
  login_id: {from: auid, unless: {auid: ["4294967295", "-1"]}}
  session: {from: ses, unless: {ses: ["4294967295", "-1"]}}
  process_id: {from: pid, type: int}
  # The class and the activity, as in type_uid.
  kind:
    - {from: $call, lookup: {execve: 100701, execveat: 100701, setuid*: 100705, setreuid*: 100705,
       setresuid*: 100705},
       when: {$record: SYSCALL, $process_id: "*"}}
    - {value: 100702, when: {$record: ANOM_ABEND, $process_id: "*"}}
    - from: $record
      lookup:
        {USER_AUTH: 300201, USER_LOGIN: 300201, USER_START: 300201, USER_END: 300202, USER_LOGOUT: 300202}
      when: {$has_account: "*", exe: "*"}
    - from: op
      lookup: {add-user-to-group: 300603, delete-user-from-group: 300604, deleting-user-from-group: 300604}
      when: {$record: USER_MGMT, grp: "*", $has_account: "*"}
    # Older account tools use these three types for any change, such as a new shell or group.
    - from: op
      lookup:
        {changing password: 300103, changing *: 300199, adding user to *: 300199, adding home *: 300199,
         adding shadow *: 300199, adding SELinux *: 300199, deleting user from *: 300199,
         deleting home *: 300199, deleting mail *: 300199, removing *: 300199, moving *: 300199,
         modifying *: 300199}
      when: {$record: [ADD_USER, DEL_USER, USER_CHAUTHTOK], $has_account: "*"}
    - from: $record
      lookup:
        {ADD_USER: 300101, USER_CHAUTHTOK: 300103, DEL_USER: 300106, ACCT_LOCK: 300109, ACCT_UNLOCK: 300112,
         USER_MGMT: 300199, DEL_GROUP: 300605, ADD_GROUP: 300606}
      when: {$has_account: "*"}
    - {value: 300301, when: {$record: USER_CMD, cmd: "*", uid: "*"}}
    - {from: $record, lookup: {SERVICE_START: 600203, SERVICE_STOP: 600204}, when: {unit: "*"}}
    - {value: 400100, when: {saddr.ip: "*"}}
    - {value: "000"}
  # The record's process is the event's subject, or else its actor.
  subject_pid: {from: $process_id, when: {$kind: 1007*}}
  actor_pid: {from: $process_id, unless: {$kind: 1007*}}
  parent_pid: {from: ppid, type: int}
  about_user: {value: "yes", when: {$kind: [3001*, 3002*, 300603, 300604]}}
  about_group: {value: "yes", when: {$kind: [300605, 300606]}}
  has_endpoints: {value: "yes", when: {$kind: 3*}}
  host: [node, syslog.hostname]
  has_device: [$host, $subject_pid]

columns:
  ts: {from: timestamp, type: timestamp}
  class_uid: {from: $kind, match: '^(\d+)\d\d$', type: int}
  activity_id: {from: $kind, match: '0?([1-9]?\d)$', type: int}
  activity_name:
    from: $kind
    lookup:
      {100701: Launch, 100702: Terminate, 100705: Set User ID, 300101: Create, 300103: Password Change,
       300106: Delete, 300109: Lock, 300112: Unlock, 300201: Logon, 300202: Logoff, 300301: Assign Privileges,
       300199: Change, 300603: Add User, 300604: Remove User, 300605: Delete, 300606: Create,
       600203: Start, 600204: Stop}
    default: Unknown
  message:
    - cmd_line
    - proctitle
    - {from: name, when: {$record: PATH}}
    - {from: cwd, when: {$record: CWD}}
    - op
    - _text
    - $call
  status_id:
    {first: [success, res], lookup: {"yes": 1, success: 1, 1: 1, "no": 2, fail*: 2, 0: 2}, type: int}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  status_code: exit

  process.pid: {from: $subject_pid, type: int}
  process.name: {from: comm, when: {$subject_pid: "*"}}
  process.path: {from: exe, when: {$subject_pid: "*"}}
  process.user.uid: {from: uid, when: {$subject_pid: "*"}}
  process.user.name: {from: enriched.uid, when: {$subject_pid: "*"}}
  process.parent_process.pid: {from: $parent_pid, type: int, when: {$subject_pid: "*"}}

  # An exec is asked for by the parent's code, and a process ends or changes its user by itself.
  actor.process.pid: {first: [$actor_pid, {from: $parent_pid, when: {$kind: 100701}}, $process_id], type: int}
  actor.process.name: {from: comm, when: {$actor_pid: "*"}}
  actor.process.path: {from: exe, when: {$actor_pid: "*"}}
  actor.process.working_directory: {from: cwd, when: {$actor_pid: "*"}}
  actor.process.user.uid: {from: uid, when: {$actor_pid: "*"}}
  actor.process.user.name: {from: enriched.uid, when: {$actor_pid: "*"}}
  actor.process.parent_process.pid: {from: $parent_pid, type: int, when: {$actor_pid: "*"}}
  actor.user.uid: $login_id
  actor.user.name: {from: enriched.auid, when: {$login_id: "*"}}
  actor.session.uid: $session
  actor.session.terminal: {first: [tty, terminal], when: {$process_id: "*"}}

  user.name: [{from: $account, when: {$about_user: "*"}}, {from: enriched.uid, when: {$kind: 3003*}}]
  user.uid: [{from: $account_id, when: {$about_user: "*"}}, {from: uid, when: {$kind: 3003*}}]
  group.name: [{from: grp, when: {$kind: 3006*}}, {from: $account, when: {$about_group: "*"}}]
  group.uid: {from: $account_id, when: {$about_group: "*"}}
  privileges: {each: cmd, when: {$kind: 3003*}}
  service.name: {first: [{from: exe, after_last: /}, exe], when: {$kind: 3002*}}
  src_endpoint.ip: {from: addr, type: ip, when: {$has_endpoints: "*"}}
  src_endpoint.hostname: {from: hostname, when: {$has_endpoints: "*"}}
  dst_endpoint.ip: {from: saddr.ip, type: ip, when: {$kind: 4001*}}
  dst_endpoint.port: {from: saddr.port, type: port, when: {$kind: 4001*}}
  app.name: {from: unit, when: {$kind: 6002*}}

  device.hostname: $host
  # Process Activity needs a device, and auditd names none unless name_format is set.
  device.name: {value: unknown, when: {$subject_pid: "*"}, unless: {$host: "*"}}
  device.type_id: {value: 0, type: int, when: {$has_device: "*"}}

  metadata.event_code: $record
  metadata.correlation_uid: event_id
  metadata.labels: {from: key, split: ","}
  metadata.product.name: {value: auditd}
  metadata.product.vendor_name: {value: Linux}
  metadata.profiles: {value: [host]}

sigma:
  serves:
    - {product: linux}
    - product: linux
      service: auditd
      fields:
        type: $metadata.event_code
        # Only the ENRICHED log format names the call. These are those that published rules ask for.
        SYSCALL:
          - $call
          - from: $call_number
            lookup:
              {c000003e/99: sysinfo, c000003e/103: syslog, c000003e/133: mknod, c000003e/135: personality,
               c000003e/259: mknodat, c000003e/319: memfd_create, c00000b7/33: mknodat, c00000b7/92: personality,
               c00000b7/116: syslog, c00000b7/179: sysinfo, c00000b7/279: memfd_create}
  found_in:
    - {fields: cmd_line, when: {$metadata.event_code: EXECVE}}
    - {fields: proctitle, when: {$metadata.event_code: PROCTITLE}}
    - {fields: name, when: {$metadata.event_code: PATH}}
    - {fields: cwd, when: {$metadata.event_code: CWD}}
    - {fields: [enriched.syscall, tty], when: {$metadata.event_code: SYSCALL}}
    - {fields: _text, when: {$metadata.event_code: [AVC, USER_AVC, SELINUX_ERR]}}
