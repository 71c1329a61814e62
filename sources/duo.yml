name: duo
description: Duo authentication, administrator, activity and telephony logs
extends: [_audit_factor, _audit_os, _countries]
format:
  type: json
  records: [response.authlogs, response.items, response]
recognise:
  - when: {txid: "*", factor: "*", result: "*"}
  - when: {integration: "*", factor: "*", result: "*"}
  - when: {isotimestamp: "*", action: "*"}
  - when: {activity_id: "*", akey: "*"}
  - when: {context: "*", credits: "*", phone: "*"}

fields:
  log:
    - {value: activity, when: {activity_id: "*"}}
    - {value: telephony, when: {credits: "*"}}
    - {value: administrator, when: {action: "*"}}
    - {value: authentication, when: {result: "*"}}
  operation:
    type: string
    first: [action.name, action, event_type, context, {value: authentication, when: {$log: authentication}}]
  verb_word: {from: $operation, after_last: _}
  kind:
    - {value: auth.preauth, when: {$log: telephony}}
    - from: $operation
      lookup:
        authentication: auth.logon
        enrollment: account.add_factor
        admin_login: auth.logon
        admin_login_error: auth.logon
        admin_2fa_error: auth.logon
        admin_logout: auth.logoff
        admin_account_switch: auth.other
        admin_create: account.create
        admin_delete: account.delete
        admin_update: account.other
        admin_lockout: account.lock
        admin_self_activate: account.enable
        admin_reset_password: account.password_reset
        user_create: account.create
        user_delete: account.delete
        user_pending_delete: account.disable
        user_restore: account.enable
        user_update: account.other
        bypass_create: account.add_factor
        bypass_delete: account.remove_factor
        o2fa_user_provisioned: account.add_factor
        o2fa_user_deprovisioned: account.remove_factor
        group_create: group.create
        group_delete: group.delete
        group_update: group.other
        "*": entity
  outcome:
    - first: [result, outcome.result]
      case: lower
      lookup: {success: 1, denied: 2, failure: 2, fraud: 2, error: 2}
    - {from: $operation, lookup: {admin_login: 1}}
    - {from: $operation, match: '_(?:error|fail|failed|denied)$', lookup: {"*": 2}}

  details: {from: description, parse: json}
  ip: {first: [access_device.ip.address, access_device.ip, ip, {from: $details, get: ip_address}], type: ip}
  os_name: access_device.os
  country_name: [access_device.location.country, location.country]

  # The administrator log names what was changed, but not what kind of thing it is.
  changed_name: [object, target.name]
  changed_user:
    - {from: target.type, when: {target.type: [user, admin]}}
    - {from: $operation, when: {$log: administrator, $operation: [user_*, admin_*, bypass_*]}}
  user_name: [{from: $changed_name, when: {$changed_user: "*"}}, {from: phone, when: {$log: telephony}}]
  user_uid: {from: target.key, when: {$changed_user: "*"}}
  own_account:
    {from: $operation, when: {$operation: [enrollment, o2fa_*, admin_lockout, admin_self_activate]}}
  group_name: $changed_name
  group_uid: target.key
  entity_name: $changed_name
  entity_uid: target.key
  entity_type: [target.type, {from: $operation, match: '^(.*)_'}]
  service_name: [application.name, integration]

  factor_word:
    - {from: factor, absent: [not_available, n/a]}
    - {from: $details, get: factor}
    - {from: type, when: {$log: telephony}}
  factor_id:
    from: $factor_word
    case: lower
    lookup:
      {sms*: 1, phone*: 3, duo_push*: 5, duo push: 5, verified_duo_push: 5, push: 5, hardware*: 6,
       yubikey*: 6, passcode: 7, duo_mobile_passcode*: 7, duo mobile passcode: 7, u2f*: 9, webauthn*: 10}
  address: {from: email, match: '^[\w.+#''-]+@[a-zA-Z0-9-]+\.[a-zA-Z0-9.-]+$'}

columns:
  ts: {first: [ts, isotimestamp, timestamp], type: timestamp}
  severity_id: {from: result, case: lower, lookup: {fraud: 4}, default: 1, type: int}
  status_code: [result, outcome.result]
  status_detail: [reason, {from: $details, get: error}]

  actor.user.name: [user.name, actor.name, {from: username, absent: [""]}, {from: $details, get: email}]
  actor.user.uid: [user.key, actor.key]
  actor.user.email_addr: {from: $address, when: {$has_actor: "*"}}
  actor.user.type: {from: actor.type, when: {$has_actor: "*"}}
  actor.app_name: application.name
  actor.app_uid: application.key
  src_endpoint.hostname: {from: access_device.hostname, when: {$has_client: "*"}}
  src_endpoint.uid: {from: access_device.epkey, when: {$has_client: "*"}}
  src_endpoint.os.version: {from: access_device.os_version, when: {$src_endpoint.os.name: "*"}}
  src_endpoint.location.city: {first: [access_device.location.city, location.city], when: {$has_client: "*"}}
  src_endpoint.location.country: {from: $country_code, when: {$has_client: "*"}}
  # The second factor, often a phone
  device.name: [auth_device.name, {from: device, when: {$log: authentication}}]
  device.uid: auth_device.key
  device.ip: {from: auth_device.ip, type: ip}
  device.type_id: {first: [$device.name, $device.uid, $device.ip], lookup: {"*": 0}, type: int}

  user.email_addr: {from: $address, when: {$has_user: "*", $actor_is_user: "*"}}
  user.phone_number: {from: phone, when: {$has_user: "*"}}
  service.uid: {from: application.key, when: {$class_uid: 3002}}
  is_mfa:
    from: $factor_word
    case: lower
    lookup: {remembered*: "false", trusted*: "false", "*": "true"}
    type: boolean
    when: {$class_uid: 3002}
  privileges: null
  entity.data: {first: [description, target.details], when: {$class_uid: 3004}}

  metadata.uid: [activity_id, telephony_id, {from: txid, when: {event_type: authentication}}]
  metadata.correlation_uid: txid
  metadata.tenant_uid: akey
  metadata.log_name: $log
  metadata.product.name: {value: Duo}
  metadata.product.vendor_name: {value: Cisco}

sigma:
  serves: {product: cisco, service: duo}
  found_in:
    - {fields: [action.name, actor.name, actor.key, outcome.result], when: {$metadata.log_name: activity}}
    - {fields: [action, username], when: {$metadata.log_name: administrator}}
    - {fields: object, when: {$metadata.log_name: administrator}, unless: {$class_uid: 3002}}
    - {fields: [event_type, factor, reason], when: {$metadata.log_name: authentication}}
    - {fields: context, when: {$metadata.log_name: telephony}}
