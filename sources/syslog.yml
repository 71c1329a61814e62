name: syslog
description: Syslog (RFC 3164 and 5424), with the messages of sshd, PAM, sudo, su, cron and the account tools
extends: _ocsf
recognise:
  - when: {timestamp: "*", hostname: "*", app_name: "*"}
  - when: {timestamp: "*", facility: "*"}
format:
  type: syslog
  grok:
    START: '^(?:message repeated %{POSINT:repeats} times: \[ )?(?:error: |fatal: )?'
    END: '(?: \[preauth\])?\]?\s*$'
    PEER: '%{NOTSPACE:client} port %{POSINT:port}'
    PAM: '%{START}pam_\w+\((?P<service>[^:()]+):\w+\): '
    BY: '\s*(?P<caller>\S+) : '
    SUDO: >-
      (?:HOST=\S+ ; )?(?:TTY=%{NOTSPACE:terminal} ; )?(?:CHROOT=.*? ; )?[CP]WD=%{DATA:directory} ;
      USER=%{NOTSPACE:user} ; (?:[A-Z]+=.*? ; )*?COMMAND=%{GREEDYDATA:command}
  # A client chooses its user name, and may put an address in it. So the name is greedy and the end is
  # anchored.
  patterns:
    - name: ssh_accepted
      program: &sshd [sshd, sshd-session, sshd-auth]
      match: >-
        %{START}Accepted %{NOTSPACE:method} for %{DATA:user} from %{PEER} ssh2(?:: %{NOTSPACE:key_type}
        (?P<key>[^\s,]+))?
    - name: ssh_failed
      program: *sshd
      match: >-
        %{START}Failed %{NOTSPACE:method} for invalid user %{GREEDYDATA:user} from %{PEER} ssh2(?:: .*)?%{END}
    # Here the name is a real account's, and the client's own text is the id of its certificate, at the end.
    - name: ssh_failed
      program: *sshd
      match: '%{START}Failed %{NOTSPACE:method} for %{DATA:user} from %{PEER} ssh2(?::|%{END})'
    - name: ssh_pam_failed
      program: *sshd
      match: >-
        %{START}PAM: %{DATA:reason} for (?:illegal user )?%{GREEDYDATA:user} from %{NOTSPACE:client}%{END}
    - name: ssh_root_refused
      program: *sshd
      match: '%{START}(?P<root>ROOT) LOGIN REFUSED FROM %{PEER}%{END}'
    - name: ssh_invalid_user
      program: *sshd
      match: '%{START}Invalid user %{GREEDYDATA:user} from %{NOTSPACE:client}(?: port %{POSINT:port})?%{END}'
    - name: ssh_not_allowed
      program: *sshd
      match: >-
        %{START}User %{DATA:user}(?: from %{NOTSPACE:client})? not allowed because %{GREEDYDATA:reason}
    - name: ssh_too_many_attempts
      program: *sshd
      match: >-
        %{START}(?P<reason>maximum authentication attempts exceeded) for (?:invalid user )?%{GREEDYDATA:user}
        from %{PEER} ssh2%{END}
    - name: ssh_gave_up
      program: *sshd
      match: >-
        %{START}(?:Connection (?:closed|reset) by|Disconnected from|Disconnecting) (?:authenticating|invalid)
        user %{GREEDYDATA:user} %{PEER}(?:: %{DATA:reason})?%{END}
    - name: ssh_logoff
      program: *sshd
      match: '%{START}Disconnected from user %{GREEDYDATA:user} %{PEER}%{END}'
    - name: ssh_opened
      program: *sshd
      match: '%{START}Connection from %{PEER}(?: on %{NOTSPACE:server} port %{POSINT:server_port}.*|%{END})'
    - name: ssh_closed
      program: *sshd
      match: >-
        %{START}(?:Connection closed by|Disconnected from|Received disconnect from) %{PEER}(?::\d*:?
        %{DATA:reason})?%{END}
    - name: ssh_reset
      program: *sshd
      match: '%{START}Connection reset by %{PEER}'
    - name: ssh_refused
      program: *sshd
      match: '%{START}refused connect from .* \(%{NOTSPACE:client}\)%{END}'
    - name: ssh_refused
      program: *sshd
      match: >-
        %{START}drop connection #\d+ from \[%{NOTSPACE:client}\]:%{POSINT:port} on
        \[%{NOTSPACE:server}\]:%{POSINT:server_port} %{GREEDYDATA:reason}
    - name: ssh_broken
      program: *sshd
      match: >-
        %{START}(?P<reason>Timeout before authentication) for connection from %{NOTSPACE:client} to
        (?P<server>[^\s,]+)
    - {name: ssh_broken, program: *sshd, match: '%{START}Connection from %{PEER} (?P<reason>timed out)%{END}'}
    - name: ssh_broken
      program: *sshd
      match: >-
        %{START}(?:Unable to negotiate with|Did not receive identification string from|Timeout before
        authentication for|(?:banner exchange|ssh_dispatch_run_fatal): Connection from)
        %{PEER}(?:: %{DATA:reason})?%{END}

    - name: pam_failed
      match: >-
        %{PAM}authentication failure; logname=\S* uid=(?P<caller_uid>\d*) euid=\d* tty=(?P<terminal>\S*)
        ruser=(?P<caller>\S*) rhost=(?P<client>\S*)(?: +user=%{DATA:user})?%{END}
    - name: pam_opened
      match: >-
        %{PAM}session opened for user (?P<user>[^\s(]+)(?:\(uid=%{INT:uid}\))?
        by (?P<caller>[^\s(]*)(?:\(uid=%{INT:caller_uid}\))?
    - {name: pam_closed, match: '%{PAM}session closed for user %{NOTSPACE:user}'}
    - {name: password_changed, match: '%{PAM}password changed for %{NOTSPACE:user}'}
    - name: login_failed
      program: login
      match: >-
        ^FAILED LOGIN \(\d+\) on '(?P<terminal>[^']*)'(?: from '(?P<client>[^']*)')? FOR '%{GREEDYDATA:user}',
        %{GREEDYDATA:reason}

    - {name: sudo_allowed, program: sudo, match: '^%{BY}%{SUDO}'}
    - {name: sudo_denied, program: sudo, match: '^%{BY}(?P<reason>[^;=]+) ; %{SUDO}'}
    - name: su_allowed
      program: su
      match: '^\(to %{NOTSPACE:user}\) %{NOTSPACE:caller} on %{NOTSPACE:terminal}'
    - {name: su_allowed, program: su, match: '^Successful su for %{NOTSPACE:user} by %{NOTSPACE:caller}'}
    - name: su_denied
      program: su
      match: '^FAILED SU \(to %{NOTSPACE:user}\) %{NOTSPACE:caller} on %{NOTSPACE:terminal}'
    - {name: su_denied, program: su, match: '^FAILED su for %{NOTSPACE:user} by %{NOTSPACE:caller}'}

    - name: cron_started
      program: [CRON, CROND, cron, crond]
      match: '^\(%{NOTSPACE:job_user}\) CMD \(\s*(?P<job>\S.*)\)\s*$'
    - name: crontab_replaced
      program: crontab
      match: '^\(%{NOTSPACE:caller}\) REPLACE \(%{NOTSPACE:job_user}\)'
    - name: crontab_deleted
      program: crontab
      match: '^\(%{NOTSPACE:caller}\) DELETE \(%{NOTSPACE:job_user}\)'

    - name: user_created
      program: &accounts [useradd, userdel, usermod, groupadd, groupdel, gpasswd]
      match: >-
        ^new user: name=(?P<user>[^,]+), UID=%{INT:uid}, GID=%{INT:gid}, home=%{DATA:home},
        shell=(?P<shell>[^,]*)
    - {name: user_not_created, program: *accounts, match: "^failed adding user '(?P<user>[^']+)'"}
    - {name: user_deleted, program: *accounts, match: "^delete user '(?P<user>[^']+)'"}
    - {name: user_locked, program: *accounts, match: "^lock user '(?P<user>[^']+)' password"}
    - {name: user_unlocked, program: *accounts, match: "^unlock user '(?P<user>[^']+)' password"}
    - {name: password_changed, program: *accounts, match: "^change user '(?P<user>[^']+)' password$"}
    - name: password_changed
      program: passwd
      match: "^password for '(?P<user>[^']+)' changed by '(?P<caller>[^']+)'"
    - {name: user_changed, program: *accounts, match: "^change user (?:name )?'(?P<user>[^']+)' "}
    - {name: group_created, program: *accounts, match: '^new group: name=(?P<group>[^,]+), GID=%{INT:gid}'}
    - name: group_deleted
      program: *accounts
      match: "^(?:removed group '(?P<group>[^']+)'|group '(?P<group>[^']+)' removed$)"
    - {name: member_added, program: *accounts, match: "^add '(?P<user>[^']+)' to group '(?P<group>[^']+)'"}
    - name: member_removed
      program: *accounts
      match: "^delete '(?P<user>[^']+)' from group '(?P<group>[^']+)'"
    - name: member_added
      program: gpasswd
      match: '^user %{NOTSPACE:user} added by %{NOTSPACE:caller} to group %{NOTSPACE:group}'
    - name: member_removed
      program: gpasswd
      match: '^user %{NOTSPACE:user} removed by %{NOTSPACE:caller} from group %{NOTSPACE:group}'

fields:
  # The class and the activity, as in type_uid.
  meant:
    from: _pattern
    lookup:
      {ssh_*: 300201, ssh_logoff: 300202, ssh_opened: 400701, ssh_closed: 400702, ssh_reset: 400703,
       ssh_broken: 400704, ssh_refused: 400705, pam_*: 300201, pam_closed: 300202, login_failed: 300201,
       su_*: 300207, sudo_*: 300301, cron_started: 100606, crontab_replaced: 100602, crontab_deleted: 100603,
       user_created: 300101, password_changed: 300103, user_deleted: 300106, user_locked: 300109,
       user_unlocked: 300112, member_added: 300603, member_removed: 300604, group_deleted: 300605,
       group_created: 300606, user_not_created: 300101, user_changed: 300199}
  account: [user, {from: root, case: lower}]
  # Authentication needs a user, and a scheduled job a device.
  kind:
    - {from: $meant, when: {$meant: 3002*, $account: "*"}}
    - {value: 400704, when: {$meant: 3002*, client: "*", app_name: sshd*}}
    - {from: $meant, when: {$meant: 1006*, hostname: "*"}}
    - {from: $meant, unless: {$meant: [3002*, 1006*]}}
    - {value: "000"}
  authentication: {value: "yes", when: {$kind: 3002*}}
  remote: {from: client, when: {$kind: [3002*, 4007*]}}
  pid: {from: proc_id, type: int}
  unread: {from: message, when: {$class_uid: 0}}
  # Only these are worth cutting into words.
  addressed: {from: $unread, match: '(?:\d\.\d+\.\d+\.\d|[[:xdigit:]]{4}:[[:xdigit:]]*:)'}

columns:
  ts:
    from: timestamp
    type: timestamp
    format: [iso, "%b %d %H:%M:%S", "%b %d %H:%M:%S.%f", "%b %d %Y %H:%M:%S", "%b %d %Y %H:%M:%S.%f",
             "%b %d %H:%M:%S %Y", "%b %d %H:%M:%S.%f %Y", "%Y %b %d %H:%M:%S", "%Y %b %d %H:%M:%S.%f"]
  class_uid:
    {from: $kind, lookup: {1006*: 1006, 3001*: 3001, 3002*: 3002, 3003*: 3003, 3006*: 3006, 4007*: 4007},
     default: 0, type: int}
  activity_id: {from: $kind, match: '0?([1-9]?\d)$', type: int}
  activity_name:
    from: $kind
    lookup:
      {100602: Update, 100603: Delete, 100606: Start, 300101: Create, 300103: Password Change, 300106: Delete,
       300109: Lock, 300112: Unlock, 300199: Change, 300201: Logon, 300202: Logoff, 300207: Account Switch,
       300301: Assign Privileges, 300603: Add User, 300604: Remove User, 300605: Delete, 300606: Create,
       400701: Open, 400702: Close, 400703: Reset, 400704: Fail, 400705: Refuse}
    default: Unknown
  severity_id:
    {from: severity, lookup: {emerg: 6, alert: 5, crit: 5, err: 4, warning: 3, notice: 2}, default: 1,
     type: int}
  message: message
  count: {from: repeats, type: int}
  status_id:
    from: _pattern
    lookup:
      {"*": 1, ssh_failed: 2, ssh_invalid_user: 2, ssh_not_allowed: 2, ssh_too_many_attempts: 2,
       ssh_gave_up: 2, ssh_pam_failed: 2, ssh_root_refused: 2, user_not_created: 2,
       ssh_reset: 2, ssh_refused: 2, ssh_broken: 2, pam_failed: 2, login_failed: 2, sudo_denied: 2,
       su_denied: 2}
    type: int
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  status_detail: reason

  device.hostname: hostname
  device.ip: {from: hostname, type: ip}
  device.type_id: {value: 0, type: int, when: {hostname: "*"}}
  actor.app_name: app_name
  actor.process.pid: {from: $pid, type: int}
  actor.process.name: {from: app_name, when: {$pid: "*"}}
  actor.process.working_directory: {from: directory, when: {$pid: "*"}}
  actor.user.name: caller
  actor.user.uid: caller_uid

  user.name: {from: $account, when: {$kind: 3*}}
  user.uid: {from: uid, when: {$kind: 3*}}
  group.name: group
  group.uid: {from: gid, when: {group: "*"}}
  privileges: {each: command}
  service.name: {first: [service, app_name], when: {$authentication: "*"}}
  session.terminal: {from: terminal, when: {$kind: [3002*, 3003*]}}
  session.credential_uid: key
  is_remote: {value: true, type: boolean, when: {$authentication: "*", client: "*"}}
  logon_type_id: {value: 10, type: int, when: {$authentication: "*", app_name: sshd*}}
  auth_protocol_id: {value: 99, type: int, when: {$authentication: "*", method: "*"}}
  auth_protocol: {from: method, when: {$authentication: "*"}}
  account_switch_type_id: {value: 1, type: int, when: {$kind: 300207}}

  src_endpoint.ip: {from: $remote, type: ip}
  src_endpoint.hostname: {from: $remote, unless: {$src_endpoint.ip: "*"}}
  src_endpoint.port: {from: port, type: port, when: {$remote: "*"}}
  dst_endpoint.hostname: {from: hostname, when: {$kind: [3002*, 3003*, 4007*]}}
  dst_endpoint.ip: {from: server, type: ip}
  dst_endpoint.port: {from: server_port, type: port, when: {$dst_endpoint.ip: "*"}}

  job.name: {first: [job, {value: crontab}], when: {$kind: 1006*}}
  job.cmd_line: {from: job, when: {$kind: 1006*}}
  job.user.name: {from: job_user, when: {$kind: 1006*}}

  # The addresses in a message that no pattern reads.
  observables:
    each: $unread
    split: " "
    columns:
      type_id: {value: 2, type: int, when: {$value: "*"}}
      # The column's own type stays text, as other sources take theirs from it.
      value:
        first:
          - from: .
            match: '\b\d{1,3}(?:\.\d{1,3}){3}\b|\b[23fF][[:xdigit:]]{3}:[[:xdigit:]]*:[[:xdigit:]:]*[[:xdigit:]]'
            type: ip
        type: string
    when: {$addressed: "*"}

  metadata.event_code: [_pattern, msg_id]
  metadata.log_level: severity
  metadata.log_name: facility
  metadata.sequence: {from: sequence, type: int}
  metadata.product.name: [app_name, {value: syslog}]
  metadata.profiles: {value: [host]}

sigma:
  serves:
    - {product: linux}
    - {product: linux, service: syslog}
    - product: linux
      service: auth
      where:
        - facility: [auth, authpriv]
        - app_name: [sshd*, sudo, su, login, passwd, gpasswd, useradd, userdel, usermod, groupadd, groupdel]
        - message|startswith: pam_
    - {product: linux, service: sshd, where: {app_name: sshd*}}
    - {product: linux, service: sudo, where: {app_name: sudo}}
    - {product: linux, service: cron, where: [{facility: cron}, {app_name: [cron, crond, crontab, anacron]}]}
    - {product: linux, service: clamav, where: {app_name: [clam*, freshclam]}}
    - {product: linux, service: guacamole, where: {app_name: guac*}}
    - {product: linux, service: vsftpd, where: {app_name: vsftpd*}}
    # Their error logs, which the sources apache and nginx do not read.
    - {product: apache, service: apache, where: {app_name: [apache*, httpd*]}}
    - {product: nginx, service: nginx, where: {app_name: nginx*}}
    - {product: [cisco, huawei, juniper], service: [bgp, ldp]}
  found_in:
    - {fields: _pattern, when: {$status_id: "*"}}
