name: google_workspace
description: Google Workspace activities from the Reports API
extends: [_audit_findings, _audit_factor]
format:
  type: json
  records: items
  not_events: {matches: 'admin#reports#activities'}  # A page without activities has no items.
recognise:
  - when: {id.time: "*", id.applicationName: "*"}

fields:
  # One action in Drive brings side effects as further events, which may come before it.
  event_1: {from: events, at: 0}
  event_2: {from: events, at: 1}
  event_3: {from: events, at: 2}
  parameters_1: {from: $event_1, get: parameters}
  parameters_2: {from: $event_2, get: parameters}
  parameters_3: {from: $event_3, get: parameters}
  primary_1: {from: $parameters_1, find: {name: primary_event}, get: boolValue}
  primary_2: {from: $parameters_2, find: {name: primary_event}, get: boolValue}
  primary_3: {from: $parameters_3, find: {name: primary_event}, get: boolValue}
  event:
    - {from: $event_1, when: {$primary_1: "true"}}
    - {from: $event_2, when: {$primary_2: "true"}}
    - {from: $event_3, when: {$primary_3: "true"}}
    - $event_1
  parameters: {from: $event, get: parameters}

  operation: [{from: $event, get: name}, name]
  # ADD_TRUSTED_DOMAINS starts with its verb, and DEVICE_SYNC_EVENT has none.
  verb_word: {from: $operation, match: '^[A-Za-z]+'}
  account_kind:
    from: $operation
    when: {id.applicationName: [login, saml, user_accounts, chrome]}
    lookup:
      CHROME_OS_LOGIN_EVENT: auth.logon
      CHROME_OS_LOGIN_FAILURE_EVENT: auth.logon
      CHROME_OS_LOGOUT_EVENT: auth.logoff
      login_success: auth.logon
      login_failure: auth.logon
      login_challenge: auth.preauth
      login_verification: auth.preauth
      logout: auth.logoff
      risky_sensitive_action*: auth.other
      password_edit: account.password_change
      2sv_enroll: account.add_factor
      2sv_disable: account.remove_factor
      passkey_enrolled: account.add_factor
      passkey_removed: account.remove_factor
      account_disabled*: account.disable
      recovery_*: account.other
      titanium_*: account.other
      email_forwarding_out_of_domain: account.other
      suspicious_login*: finding.create
      suspicious_programmatic_login: finding.create
      user_signed_out_due_to_suspicious_session_cookie: finding.create
      gov_attack_warning: finding.create
  admin_kind:
    from: $operation
    when: {id.applicationName: admin}
    lookup:
      CREATE_USER: account.create
      DELETE_USER: account.delete
      UNDELETE_USER: account.enable
      SUSPEND_USER: account.disable
      UNSUSPEND_USER: account.enable
      ARCHIVE_USER: account.disable
      UNARCHIVE_USER: account.enable
      CHANGE_PASSWORD: account.password_reset
      TURN_OFF_2_STEP_VERIFICATION: account.remove_factor
      UNENROLL_USER_FROM_STRONG_AUTH: account.remove_factor
      REVOKE_SECURITY_KEY: account.remove_factor
      RENAME_USER: account.other
      MOVE_USER_TO_ORG_UNIT: account.other
      RESET_SIGNIN_COOKIES: account.other
      CHANGE_PASSWORD_ON_NEXT_LOGIN: account.other
      CHANGE_RECOVERY_*: account.other
      GRANT_ADMIN_PRIVILEGE: access.grant
      GRANT_DELEGATED_ADMIN_PRIVILEGES: access.grant
      ASSIGN_ROLE: access.grant
      REVOKE_ADMIN_PRIVILEGE: access.revoke
      UNASSIGN_ROLE: access.revoke
      CREATE_GROUP: group.create
      DELETE_GROUP: group.delete
      ADD_GROUP_MEMBER: group.add_user
      REMOVE_GROUP_MEMBER: group.remove_user
      UPDATE_GROUP_MEMBER*: group.other
      CHANGE_GROUP_*: group.other
      "*": entity
  group_kind:
    from: $operation
    when: {id.applicationName: [groups, groups_enterprise]}
    lookup:
      create_group: group.create
      delete_group: group.delete
      add_user: group.add_user
      add_member: group.add_user
      join: group.add_user
      accept_invitation: group.add_user
      approve_join_request: group.add_user
      remove_user: group.remove_user
      remove_member: group.remove_user
      add_member_role: group.grant
      remove_member_role: group.revoke
      "*": group.other
  drive_kind:
    from: $operation
    when: {id.applicationName: drive, $title: "*"}
    lookup:
      create: file.upload
      upload: file.upload
      download: file.download
      edit: file.update
      delete: file.delete
      trash: file.delete
      rename: file.rename
      copy: file.copy
      source_copy: file.copy
      move: file.move
      untrash: file.restore
      preview: file.preview
      add_lock: file.lock
      remove_lock: file.unlock
      view: file.open
      change_user_access*: file.share
      change_document_visibility*: file.share
      change_document_access_scope*: file.share
      "*": file.other
  new_access: {from: $parameters, find: {name: new_value}, get: multiValue}
  first_new_access: {from: $new_access, at: 0}
  kind:
    - {from: $account_kind, unless: {$account_kind: finding.*}}
    - {from: $account_kind, when: {$finding_uid: "*"}}
    - $admin_kind
    - $group_kind
    - {value: file.unshare, when: {$drive_kind: file.share, $first_new_access: [none, private]}}
    - $drive_kind
    - from: $operation
      lookup: {authorize: access.grant, revoke: access.revoke}
      when: {id.applicationName: token}
    - from: $mail_event
      lookup: {1: email.send, 2: email.receive}
      default: email.other
      when: {$sender: "*"}
    - {value: finding.create, when: {id.applicationName: rules, $finding_uid: "*"}}
  outcome:
    - from: $operation
      lookup:
        {login_success: 1, login_failure: 2, CHROME_OS_LOGIN_EVENT: 1, CHROME_OS_LOGIN_FAILURE_EVENT: 2,
         risky_sensitive_action_allowed: 1, risky_sensitive_action_blocked: 2}
    - from: $parameters
      pair: login_challenge_status
      lookup: {Challenge Passed*: 1, passed: 1, Challenge Failed*: 2, incorrect_answer_entered: 2}
  ip: {from: ipAddress, type: ip}

  user_name:
    - {from: $parameters, pair: user_email}
    - {from: $parameters, pair: member_id}
    - from: $parameters
      pair: affected_email_address
      when: {$operation: [account_*, suspicious_*, user_signed_*]}
    - {from: $parameters, pair: device_user}
  own_account:
    - {from: id.applicationName, when: {id.applicationName: [login, user_accounts, token]}}
    - {from: $operation, when: {$operation: [join, accept_invitation]}}
  group_name: {from: $parameters, pair: group_email}
  group_uid: {from: $parameters, pair: group_id}
  scopes: {from: $parameters, find: {name: scope}, get: multiValue}
  privilege:
    - {from: $parameters, pair: role_name}
    - {from: $parameters, pair: member_role}
    - {from: $scopes, at: 0}
    - {from: $operation, lookup: {GRANT_ADMIN_PRIVILEGE: Super Admin, REVOKE_ADMIN_PRIVILEGE: Super Admin}}
    - {from: $parameters, pair: new_value, when: {$operation: GRANT_DELEGATED_ADMIN_PRIVILEGES}}
  privilege_list: [$scopes, $privilege]
  entity_name:
    - {from: $parameters, pair: setting_name}
    - {from: $parameters, pair: role_name}
    - {from: $parameters, pair: application_name}
    - {from: $parameters, pair: api_client_name}
    - $user_name
    - {from: $parameters, pair: org_unit_name, when: {id.applicationName: admin}}
    - {from: $parameters, pair: domain_name, when: {id.applicationName: admin}}
    - $title
  entity_uid: [{from: $parameters, pair: role_id}, {from: $parameters, pair: app_id}, $document]
  entity_type: $metadata.type
  service_name: {from: $parameters, pair: application_name}
  methods: {from: $parameters, find: {name: login_challenge_method}, get: multiValue}
  factor_word: {from: $methods, at: -1, absent: [none]}
  factor_id:
    from: $factor_word
    lookup:
      {google_prompt: 5, google_authenticator: 7, backup_code: 7, offline_otp: 7, idv_preregistered_email: 8,
       security_key: 10, passkey: 10, password: 11}
  title: {from: $parameters, pair: doc_title}
  document: {from: $parameters, pair: doc_id}

  event_info: {from: $parameters, find: {name: event_info}, get: messageValue.parameter}
  mail_event: {from: $event_info, find: {name: mail_event_type}, get: intValue}
  mail: {from: $parameters, find: {name: message_info}, get: messageValue.parameter}
  mail_source: {from: $mail, find: {name: source}, get: messageValue.parameter}
  recipients: {from: $mail, find: {name: destination}, get: multiMessageValue}
  sender:
    first: [{from: $mail_source, pair: from_header_address}, {from: $mail_source, pair: address}]
    match: &address '^[\w.+=#''-]+@[a-zA-Z0-9-]+\.[a-zA-Z0-9.-]+$'
  first_recipient: {from: $recipients, at: 0, get: parameter, pair: address, match: *address}

  activity_uid: {join: [id.applicationName, id.time, id.uniqueQualifier], with: /}
  # Some collectors write a record for each event of an activity, all with the activity's id.
  lone_event: [{from: events, get: name}, name]
  finding_uid: $activity_uid
  finding_title: [{from: $parameters, pair: rule_name}, $operation]

columns:
  ts: {from: id.time, type: timestamp}
  severity_id:
    {from: $parameters, pair: severity, lookup: {LOW: 2, MEDIUM: 3, HIGH: 4}, default: 1, type: int}
  status_detail: [{from: $parameters, pair: login_failure_type}, {from: $parameters, pair: failure_type}]

  actor.user.name: [actor.email, {from: $user_name, when: {$account_kind: finding.*}}, actor.key]
  actor.user.uid: actor.profileId
  actor.user.type: {from: actor.callerType, when: {$has_actor: "*"}}
  actor.app_name: [actor.applicationInfo.applicationName, {from: $parameters, pair: app_name}]
  actor.app_uid:
    - actor.applicationInfo.oauthClientId
    - {from: $parameters, pair: client_id}
    - {from: $parameters, pair: originating_app_id}
  src_endpoint.autonomous_system.number: {from: networkInfo.ipAsn, at: 0, type: int, when: {$has_client: "*"}}
  src_endpoint.location.country: {from: networkInfo.regionCode, when: {$has_client: "*"}}
  src_endpoint.location.region: {from: networkInfo.subdivisionCode, when: {$has_client: "*"}}
  api.service.name: {from: id.applicationName, when: {$operation: "*"}}

  is_mfa:
    from: $parameters
    find: {name: is_second_factor}
    get: boolValue
    type: boolean
    when: {$class_uid: 3002}
  auth_protocol_id:
    first: [{from: $parameters, pair: login_type}, id.applicationName]
    lookup: {saml: 5}
    type: int
    when: {$class_uid: 3002}
  auth_protocol: {from: $auth_protocol_id, lookup: {5: SAML}}
  privileges: {each: $privilege_list, when: {$class_uid: [3005, 3006]}}
  entity.data: {from: $parameters, pair: old_value, type: json, when: {$class_uid: 3004}}
  entity_result.data: {from: $parameters, pair: new_value, type: json, when: {$entity.name: "*"}}
  entity_result.name: {from: $entity.name, when: {$entity_result.data: "*"}}

  file.name: {from: $title, when: {$class_uid: 6006}}
  file.type_id:
    {from: $parameters, pair: doc_type, lookup: {folder: 2}, default: 1, type: int, when: {$class_uid: 6006}}
  file.uid: {from: $document, when: {$class_uid: 6006}}
  file.desc: {from: $parameters, pair: doc_type, when: {$class_uid: 6006}}
  file.owner.name: {from: $parameters, pair: owner, when: {$class_uid: 6006}}
  file.is_public:
    from: $parameters
    pair: visibility
    lookup: {public_on_the_web: "true", people_with_link: "true", "*": "false"}
    type: boolean
    when: {$class_uid: 6006}
  share: {from: $parameters, pair: shared_drive_id, when: {$class_uid: 6006}}
  access_list: {from: $parameters, pair: target_user, when: {$class_uid: 6006}, split: "\n"}

  email.from: {from: $sender, when: {$class_uid: 4009}}
  email.to:
    each: $recipients
    item: {from: parameter, pair: address}
    when: {$class_uid: 4009, $first_recipient: "*"}
  email.subject: {from: $mail, pair: subject, when: {$class_uid: 4009}}
  email.message_uid: {from: $mail, pair: rfc2822_message_id, when: {$class_uid: 4009}}
  email.size: {from: $mail, find: {name: payload_size}, get: intValue, type: long, when: {$class_uid: 4009}}
  direction_id: {value: 0, type: int, when: {$class_uid: 4009}}

  cloud.org.name: ownerDomain
  metadata.uid: {from: $activity_uid, unless: {$lone_event: "*"}}
  metadata.tenant_uid: id.customerId
  metadata.log_name: id.applicationName
  metadata.type: [{from: $event, get: type}, type]
  metadata.labels: {each: events, item: {from: name, default: ""}}
  metadata.product.name: {value: Google Workspace}
  metadata.product.vendor_name: {value: Google}

sigma:
  # Rules are written for these events as Cloud Logging has them.
  serves:
    - product: gcp
      service: google_workspace.admin
      where: {id.applicationName: admin}
      fields:
        eventService: {value: admin.googleapis.com}
        eventName: [events.name, $api.operation]
        setting_name: {from: $parameters, pair: setting_name}
        new_value: {from: $parameters, pair: new_value}
    - product: gcp
      service: google_workspace.login
      where: {id.applicationName: [login, user_accounts]}
      fields:
        protoPayload.serviceName: {value: login.googleapis.com}
        protoPayload.metadata.event.eventName: [events.name, $api.operation]
  found_in:
    - {fields: actor.email, when: {$actor.user.email_addr: "*"}}
