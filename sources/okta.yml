name: okta
description: Okta System Log
extends: [_audit_findings, _audit_factor, _audit_os, _countries]
format:
  type: json
  records: data.events  # An event hook
  lift: [detail]        # Log streaming to EventBridge
recognise:
  - when: {eventType: "*", published: "*", uuid: "*"}

fields:
  operation: eventType
  verb_word: {from: eventType, match: '\.([a-z]+)$'}
  named_kind:
    from: eventType
    lookup:
      user.session.start: auth.logon
      user.session.access_admin_app: auth.logon
      user.session.end: auth.logoff
      user.session.clear: auth.logoff
      user.session.expire: auth.logoff
      user.session.impersonation.initiate: auth.switch
      user.session.impersonation.end: auth.logoff
      user.device_session.start: auth.logon
      user.device_session.end: auth.logoff
      app.generic.unauth_app_access_attempt: auth.logon
      user.authentication.*: auth.logon
      user.authentication.slo: auth.logoff
      user.authentication.universal_logout*: auth.logoff
      user.mfa.okta_verify*: auth.logon
      user.mfa.attempt_bypass: auth.other
      policy.evaluate_sign_on: auth.preauth
      system.push.send_factor_verify_push: auth.preauth
      system.sms.send_factor_verify_message: auth.preauth
      app.oauth2.signon: auth.logon
      app.oauth2.authorize*: auth.other
      app.oauth2.as.authorize*: auth.other
      app.oauth2.token.grant*: auth.other
      app.oauth2.as.token.grant*: auth.other

      user.lifecycle.*: account.other
      user.lifecycle.create: account.create
      user.lifecycle.activate: account.enable
      user.lifecycle.reactivate: account.enable
      user.lifecycle.unsuspend: account.enable
      user.lifecycle.deactivate: account.disable
      user.lifecycle.suspend: account.disable
      user.lifecycle.delete*: account.delete
      user.account.*: account.other
      user.account.update_password: account.password_change
      user.account.reset_password: account.password_reset
      user.account.lock*: account.lock
      user.account.unlock: account.unlock
      user.account.unlock_by_admin: account.unlock
      user.mfa.factor.*: account.other
      user.mfa.factor.activate: account.add_factor
      user.mfa.factor.unsuspend: account.add_factor
      user.mfa.factor.deactivate: account.remove_factor
      user.mfa.factor.suspend: account.remove_factor
      user.mfa.factor.reset_all: account.remove_factor

      user.account.privilege.grant: access.grant
      user.account.privilege.revoke: access.revoke
      application.user_membership.add: access.grant
      application.user_membership.remove: access.revoke

      group.lifecycle.create: group.create
      group.lifecycle.delete: group.delete
      group.profile.update: group.other
      group.user_membership.add: group.add_user
      group.user_membership.remove: group.remove_user
      group.privilege.grant: group.grant
      group.privilege.revoke: group.revoke
      group.application_assignment.add: group.grant
      group.application_assignment.remove: group.revoke

      app.oauth2.client.lifecycle.*: entity
      application.lifecycle.*: entity
      application.policy.*: entity
      device.lifecycle.*: entity
      event_hook.activated: entity
      event_hook.created: entity
      event_hook.deactivated: entity
      event_hook.deleted: entity
      event_hook.updated: entity
      iam.resourceset.*: entity
      iam.role.*: entity
      policy.lifecycle.*: entity
      policy.rule.*: entity
      security.authenticator.lifecycle.*: entity
      security.behavior.settings.*: entity
      security.trusted_origin.*: entity
      system.idp.lifecycle.*: entity
      system.log_stream.lifecycle.*: entity
      system.mfa.factor.*: entity
      zone.*: entity

      security.threat.detected: finding.create
      security.attack.start: finding.create
      security.attack.end: finding.close
      security.breached_credential.detected: finding.create
      security.session.detect_client_roaming: finding.create
      user.account.report_suspicious_activity_by_enduser: finding.create
      user.risk.detect: finding.create
      app.oauth2.token.detect_reuse: finding.create
      app.oauth2.as.token.detect_reuse: finding.create
      system.api_token.request_outside_allowed_range: finding.create
  kind: [{from: $named_kind, unless: {$named_kind: finding.*}}, {from: $named_kind, when: {uuid: "*"}}]
  outcome:
    - {value: 2, when: {eventType: [user.mfa.okta_verify.deny_push*, app.generic.unauth_app_access_attempt]}}
    - {from: outcome.result, lookup: {SUCCESS: 1, ALLOW: 1, FAILURE: 2, DENY: 2, RATE_LIMIT: 2, "*": 0}}
  ip: {from: client.ipAddress, type: ip}
  os_name: client.userAgent.os
  country_name: client.geographicalContext.country
  located: [$src_endpoint.location.city, $src_endpoint.location.country]

  # Okta says that the order of the targets is not fixed.
  user_target: {from: target, find: {type: User}}
  group_target: {from: target, find: {type: UserGroup}}
  app_target: {from: target, find: {type: AppInstance}}
  entity_target:
    - {from: target, find: {type: PolicyRule}, when: {eventType: policy.rule.*}}
    - {from: target, at: 0}
  user_name: {from: $user_target, get: alternateId, absent: [unknown]}
  user_uid: {from: $user_target, get: id}
  own_account: {from: eventType, when: {eventType: [user.account.lock*, user.account.unlock]}}
  group_name: {from: $group_target, get: displayName}
  group_uid: {from: $group_target, get: id}
  entity_name: {from: $entity_target, get: displayName}
  entity_uid: {from: $entity_target, get: id}
  entity_type: {from: $entity_target, get: type}
  service_name: {from: $app_target, get: displayName}
  privilege: [debugContext.debugData.privilegeGranted, debugContext.debugData.privilegeRevoked, $service_name]

  factor_word: [debugContext.debugData.factor, authenticationContext.credentialType]
  factor_id:
    from: $factor_word
    lookup:
      {SMS*: 1, SECURITY_QUESTION: 2, CALL*: 3, OKTA_VERIFY_PUSH: 5, YUBIKEY*: 6, OTP: 7, SOFT_TOKEN: 7,
       OKTA_SOFT_TOKEN: 7, GOOGLE_OTP: 7, EMAIL*: 8, FIDO_U2F: 9, FIDO_WEBAUTHN: 10, PASSWORD*: 11}
  finding_uid: uuid
  finding_title: [outcome.reason, displayMessage, eventType]
  finding_status: {from: $named_kind, lookup: {finding.close: 4}, default: 1}

columns:
  ts: {from: published, type: timestamp}
  severity_id: {from: severity, lookup: {DEBUG: 1, INFO: 1, WARN: 3, ERROR: 4}, default: 0, type: int}
  message: displayMessage
  status_code: outcome.result
  status_detail: outcome.reason
  action_id: {from: outcome.result, lookup: {ALLOW: 1, DENY: 2}, type: int}
  action: {from: $action_id, lookup: {1: Allowed, 2: Denied}}
  risk_level_id:
    from: debugContext.debugData.risk
    match: 'level=(\w+)'
    lookup: {LOW: 1, MEDIUM: 2, HIGH: 3}
    type: int
  risk_level: {from: $risk_level_id, lookup: {1: Low, 2: Medium, 3: High}}

  actor.user.name: {from: actor.alternateId, absent: [unknown]}
  actor.user.uid: actor.id
  actor.user.display_name: {from: actor.displayName, when: {$has_actor: "*"}}
  actor.user.type: {from: actor.type, when: {$has_actor: "*"}}
  actor.session.uid: {from: authenticationContext.externalSessionId, absent: [unknown]}
  actor.session.uid_alt: {from: authenticationContext.rootSessionId, absent: [unknown]}
  actor.session.credential_uid: transaction.detail.requestApiTokenId
  actor.app_uid: client.id

  src_endpoint.type: {from: client.device, when: {$has_client: "*"}}
  src_endpoint.zone: {from: client.zone, absent: ["null"], when: {$has_client: "*"}}
  src_endpoint.domain: {from: securityContext.domain, absent: ["."], when: {$has_client: "*"}}
  src_endpoint.isp: {from: securityContext.isp, when: {$has_client: "*"}}
  src_endpoint.autonomous_system.number: {from: securityContext.asNumber, type: int, when: {$has_client: "*"}}
  src_endpoint.autonomous_system.name: {from: securityContext.asOrg, when: {$has_client: "*"}}
  src_endpoint.location.city: {from: client.geographicalContext.city, when: {$has_client: "*"}}
  src_endpoint.location.country: {from: $country_code, when: {$has_client: "*"}}
  src_endpoint.location.postal_code: {from: client.geographicalContext.postalCode, when: {$has_client: "*"}}
  src_endpoint.location.lat:
    {from: client.geographicalContext.geolocation.lat, type: double, when: {$located: "*"}}
  src_endpoint.location.long:
    {from: client.geographicalContext.geolocation.lon, type: double, when: {$located: "*"}}
  device.uid: device.id
  device.name: {from: device.name, when: {device.id: "*"}}
  device.is_managed: {from: device.managed, type: boolean, when: {device.id: "*"}}
  device.type_id: {value: 0, type: int, when: {device.id: "*"}}
  http_request.uid: {from: debugContext.debugData.requestId, when: {$has_request: "*"}}
  http_request.user_agent: {from: client.userAgent.rawUserAgent, when: {$has_request: "*"}}
  http_request.url.path: {from: debugContext.debugData.requestUri, when: {$has_request: "*"}}
  http_request.url.query_string:
    {from: debugContext.debugData.url, part: url.query, when: {$http_request.url.path: "*"}}

  user.display_name:
    first: [{from: $user_target, get: displayName}, {from: actor.displayName, when: {$actor_is_user: "*"}}]
    when: {$has_user: "*"}
  service.uid: {from: $app_target, get: id, when: {$class_uid: 3002}}
  # Identity Engine logs this event for the password too.
  is_mfa:
    value: "true"
    type: boolean
    when: {eventType: user.authentication.auth_via_mfa, $class_uid: 3002}
    unless: {$factor_id: 11}
  auth_protocol_id:
    type: int
    first:
      - {from: debugContext.debugData.signOnMode, lookup: {SAML*: 5, OpenID*: 4, OPENID*: 4}}
      - from: eventType
        lookup:
          {app.oauth2.*: 6, user.authentication.auth_via_inbound_SAML: 5,
           user.authentication.auth_via_radius: 10, user.authentication.auth_via_LDAP_agent: 12}
    when: {$class_uid: 3002}
  auth_protocol: {from: $auth_protocol_id, lookup: {4: OpenID, 5: SAML, 6: OAUTH 2.0, 10: RADIUS, 12: LDAP}}
  privileges: {from: $privilege, when: {$class_uid: [3005, 3006]}, split: ","}
  resources:
    each: target
    columns:
      uid: [id, alternateId]
      uid_alt: {from: alternateId, absent: [unknown]}
      name: [displayName, {from: type, unless: {$uid: "*"}}]
      type: type
    when: {$class_uid: [2004, 3005, 6003]}

  metadata.uid: uuid
  metadata.correlation_uid: transaction.id
  metadata.type: transaction.type
  metadata.log_level: severity
  metadata.log_version: version
  metadata.product.name: {value: Okta}
  metadata.product.vendor_name: {value: Okta}
  metadata.profiles: {value: [cloud, host, security_control]}

sigma:
  serves: {product: okta, service: okta}
