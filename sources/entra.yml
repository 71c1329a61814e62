name: entra
description: Microsoft Entra ID sign-ins, directory audits and risk detections, from Azure Monitor or Graph
extends: [_entra_directory, _audit_findings, _audit_factor, _audit_os]
format:
  type: json
  records: [records, value]
recognise:
  - when:
      category: [SignInLogs, NonInteractiveUserSignInLogs, ServicePrincipalSignInLogs,
                 ManagedIdentitySignInLogs, ADFSSignInLogs, AuditLogs, UserRiskEvents]
      time: "*"
  - when: {properties.activityDisplayName: "*", properties.loggedByService: "*"}
  - when: {createdDateTime: "*", appId: "*", status.errorCode: "*"}
  - when: {activityDateTime: "*", activityDisplayName: "*", loggedByService: "*"}
  - when: {detectedDateTime: "*", riskEventType: "*", riskState: "*"}

# Azure Monitor wraps in `properties` what Graph gives bare.
fields:
  id: [properties.id, id]
  directory_activity:
    - properties.activityDisplayName
    - activityDisplayName
    - {from: operationName, when: {category: [AuditLogs, Audit]}}
  risk_type: [properties.riskEventType, riskEventType]
  risk_state: [properties.riskState, riskState]
  sign_in: {first: [properties.createdDateTime, createdDateTime], unless: {$directory_activity: "*"}}
  operation:
    [$directory_activity, $risk_type, {value: Sign-in activity, when: {$sign_in: "*"}}, operationName]
  verb_word: $directory_verb
  kind:
    - $directory_kind
    - from: $risk_state
      lookup: {remediated: finding.close, dismissed: finding.close, confirmedSafe: finding.close,
               confirmedCompromised: finding.update}
      default: finding.create
      when: {$risk_type: "*", $id: "*"}
    - {value: auth.logon, when: {$sign_in: "*"}}
  error_code: {first: [properties.status.errorCode, status.errorCode, resultType], when: {$sign_in: "*"}}
  outcome:
    - {from: $error_code, lookup: {0: 1, "*": 2}}
    - {first: [properties.result, result], case: lower, lookup: {success: 1, fail*: 2, timeout: 2, "*": 0}}
  ip:
    type: ip
    first:
      - properties.ipAddress
      - ipAddress
      - properties.initiatedBy.user.ipAddress
      - initiatedBy.user.ipAddress
      - callerIpAddress
  os_name: [properties.deviceDetail.operatingSystem, deviceDetail.operatingSystem]
  located: [$src_endpoint.location.city, $src_endpoint.location.country]

  targets: [{from: properties.targetResources, parse: json}, {from: targetResources, parse: json}]
  first_target: {from: $targets, at: 0}
  user_target: {from: $targets, find: {type: User}}
  member_target:
    - $user_target
    - from: $targets
      find: {type: [ServicePrincipal, Device]}
      when: {$directory_activity: [Add member to*, Remove member from*, Add owner to*, Remove owner from*]}
  group_target: {from: $targets, find: {type: Group}}
  user_name:
    - {from: $user_target, get: userPrincipalName, absent: [""]}
    - {from: $member_target, get: displayName, absent: [""]}
  user_uid: {from: $member_target, get: id}
  # A member's role or group is named among its changed properties, as JSON text.
  changes: {from: $first_target, get: modifiedProperties}
  named_change: {from: $changes, find: {displayName: [Role.DisplayName, Group.DisplayName]}}
  changed_name:
    - {from: $named_change, get: newValue, match: '^"?([^"].*?)"?$'}
    - {from: $named_change, get: oldValue, match: '^"?([^"].*?)"?$'}
  group_name: [{from: $group_target, get: displayName}, $changed_name]
  group_uid: {from: $group_target, get: id}
  privilege:
    - {from: $changed_name, when: {$kind: access.*}}
    - {from: $targets, find: {type: Role}, get: displayName}
    - {from: $targets, find: {type: ServicePrincipal}, get: displayName, when: {$kind: access.*}}
  entity_name: [{from: $first_target, get: displayName}, {from: $first_target, get: userPrincipalName}]
  entity_uid: {from: $first_target, get: id}
  entity_type: {from: $first_target, get: type}
  service_name: {first: [properties.resourceDisplayName, resourceDisplayName], absent: [""]}

  steps: [{from: properties.authenticationDetails, parse: json}, {from: authenticationDetails, parse: json}]
  factor_word: {from: $steps, at: -1, get: authenticationMethod}
  factor_id:
    from: $factor_word
    lookup:
      {Text message: 1, SMS*: 1, Voice*: 3, Phone call*: 3, Windows Hello*: 4, Mobile app notification: 5,
       Hardware*: 6, OATH verification code: 7, Software OATH*: 7, Email*: 8, FIDO2*: 10, Passkey*: 10,
       Password: 11}
  details: [{from: properties.additionalDetails, parse: json}, {from: additionalDetails, parse: json}]
  device_id: {first: [properties.deviceDetail.deviceId, deviceDetail.deviceId], absent: [""]}

  finding_uid: $id
  finding_status:
    from: $risk_state
    lookup: {confirmedCompromised: 2, dismissed: 3, confirmedSafe: 4, remediated: 4}
    default: 1
  updated: [properties.lastUpdatedDateTime, lastUpdatedDateTime]
  # Azure Monitor writes a sign-in again, under one id, as its steps complete.
  uid_of_step: {join: [$id, time, $error_code], with: /}
  uid_of_update: {join: [$id, $updated], with: /}

columns:
  ts:
    type: timestamp
    first:
      - $sign_in
      - {from: $updated, when: {$risk_type: "*"}}
      - properties.activityDateTime
      - activityDateTime
      - time
  severity_id:
    type: int
    first:
      - {from: $risk_level_id, lookup: {1: 2, 2: 3, 3: 4}, when: {$is_finding: "*"}}
      - {value: 1}
  status_code: [$error_code, properties.result, result]
  status_detail:
    - {first: [properties.status.failureReason, status.failureReason], absent: ["", Other.]}
    - {first: [properties.resultReason, resultReason], absent: [""]}
    - {from: resultDescription, absent: [""]}
  message: [properties.status.additionalDetails, status.additionalDetails]
  risk_level_id:
    first: [properties.riskLevel, riskLevel, properties.riskLevelDuringSignIn, riskLevelDuringSignIn]
    lookup: {none: 0, low: 1, medium: 2, high: 3}
    type: int
  risk_level: {from: $risk_level_id, lookup: {0: Info, 1: Low, 2: Medium, 3: High}}
  risk_details: {first: [properties.riskDetail, riskDetail], absent: [none]}
  action_id:
    first: [properties.conditionalAccessStatus, conditionalAccessStatus]
    lookup: {success: 1, failure: 2}
    type: int
  action: {from: $action_id, lookup: {1: Allowed, 2: Denied}}

  actor.user.name:
    - {first: [properties.userPrincipalName, userPrincipalName], absent: [""]}
    - properties.initiatedBy.user.userPrincipalName
    - initiatedBy.user.userPrincipalName
    - {first: [properties.servicePrincipalName, servicePrincipalName], absent: [""]}
    - properties.initiatedBy.app.displayName
    - initiatedBy.app.displayName
  actor.user.uid:
    - {first: [properties.userId, userId], absent: [""]}
    - properties.initiatedBy.user.id
    - initiatedBy.user.id
    - {first: [properties.servicePrincipalId, servicePrincipalId], absent: [""]}
    - properties.initiatedBy.app.servicePrincipalId
    - initiatedBy.app.servicePrincipalId
  actor.user.display_name:
    first:
      - properties.userDisplayName
      - userDisplayName
      - properties.initiatedBy.user.displayName
      - initiatedBy.user.displayName
    when: {$has_actor: "*"}
  actor.user.type: {first: [properties.userType, userType], when: {$has_actor: "*"}}
  actor.user.org.uid: {first: [properties.homeTenantId, homeTenantId], absent: [""], when: {$has_actor: "*"}}
  actor.app_name:
    - properties.appDisplayName
    - appDisplayName
    - properties.initiatedBy.app.displayName
    - initiatedBy.app.displayName
  actor.app_uid: [properties.appId, appId, properties.initiatedBy.app.appId, initiatedBy.app.appId]
  actor.session.uid: {first: [properties.sessionId, sessionId], absent: [""]}
  actor.session.credential_uid:
    {first: [properties.uniqueTokenIdentifier, uniqueTokenIdentifier], absent: [""]}

  src_endpoint.autonomous_system.number:
    {first: [properties.autonomousSystemNumber, autonomousSystemNumber], type: int, when: {$has_client: "*"}}
  src_endpoint.location.city:
    {first: [properties.location.city, location.city], absent: [""], when: {$has_client: "*"}}
  src_endpoint.location.country:
    first: [properties.location.countryOrRegion, location.countryOrRegion]
    absent: [""]
    when: {$has_client: "*"}
  src_endpoint.location.lat:
    first: [properties.location.geoCoordinates.latitude, location.geoCoordinates.latitude]
    type: double
    when: {$located: "*"}
  src_endpoint.location.long:
    first: [properties.location.geoCoordinates.longitude, location.geoCoordinates.longitude]
    type: double
    when: {$located: "*"}
  device.uid: $device_id
  device.name:
    {first: [properties.deviceDetail.displayName, deviceDetail.displayName], when: {$device_id: "*"}}
  device.is_compliant:
    first: [properties.deviceDetail.isCompliant, deviceDetail.isCompliant]
    type: boolean
    when: {$device_id: "*"}
  device.is_managed:
    first: [properties.deviceDetail.isManaged, deviceDetail.isManaged]
    type: boolean
    when: {$device_id: "*"}
  device.type_id: {value: 0, type: int, when: {$device_id: "*"}}
  http_request.user_agent:
    first: [properties.userAgent, userAgent, {from: $details, find: {key: User-Agent}, get: value}]
    when: {$has_request: "*"}
  api.service.name: {first: [properties.loggedByService, loggedByService], when: {$operation: "*"}}

  service.uid:
    {first: [properties.resourceId, {from: resourceId, unless: {time: "*"}}], when: {$class_uid: 3002}}
  is_mfa:
    first: [properties.authenticationRequirement, authenticationRequirement]
    lookup: {multiFactorAuthentication: "true", singleFactorAuthentication: "false"}
    type: boolean
    when: {$class_uid: 3002}
  logon_type_id:
    first: [properties.isInteractive, isInteractive]
    lookup: {"true": 2, "false": 99}
    type: int
    when: {$class_uid: 3002}
  logon_type: {from: $logon_type_id, lookup: {2: Interactive, 99: Non-interactive}}
  auth_protocol_id:
    first: [properties.authenticationProtocol, authenticationProtocol]
    absent: [none]
    lookup: {saml20: 5, oAuth2: 6, "*": 99}
    type: int
    when: {$class_uid: 3002}
  auth_protocol:
    first:
      - {from: $auth_protocol_id, lookup: {5: SAML, 6: OAUTH 2.0}}
      - properties.authenticationProtocol
      - authenticationProtocol
    when: {$auth_protocol_id: "*"}
  entity.data: {from: $changes, type: json, when: {$class_uid: 3004}}
  finding_info.created_time:
    {first: [properties.detectedDateTime, detectedDateTime], type: epoch_ms, when: {$is_finding: "*"}}

  metadata.uid: [$uid_of_step, $uid_of_update, $id]
  metadata.original_event_uid: $id
  metadata.correlation_uid: [properties.correlationId, correlationId]
  metadata.tenant_uid: tenantId
  metadata.log_name: {from: category, when: {time: "*"}}
  metadata.type:
    [properties.category, {from: category, unless: {time: "*"}}, properties.clientAppUsed, clientAppUsed]
  metadata.logged_time: {from: time, type: epoch_ms}
  metadata.product.name: {value: Microsoft Entra ID}
  metadata.product.vendor_name: {value: Microsoft}
  metadata.profiles: {value: [cloud, host, security_control]}

sigma:
  within: properties
  serves:
    - product: azure
      service: signinlogs
      where: {api.operation: Sign-in activity}
      # Rules use the names of Log Analytics and of the portal.
      fields:
        ResultType: $status_code
        ResultDescription: &description {any: [resultDescription, $status_detail]}
        Resultdescription: *description
        Status: {any: [$status, $status_detail, $message]}
        ActivityDetails: {value: Sign-ins}
        ClientApp: $metadata.type
        Username: $actor.user.name
        DeviceDetail.deviceId: {from: $device.uid, default: ""}
        NetworkLocationDetails:
          {any: [networkLocationDetails, {first: [properties.networkLocationDetails, networkLocationDetails], type: json}]}
        properties.message:
          first: [properties.authenticationProtocol, authenticationProtocol]
          lookup: {deviceCode: Device Code, ropc: ROPC}
    - product: azure
      service: auditlogs
      where: [{api.service.name: "*"}, {metadata.log_name: [AuditLogs, Audit]}]
      fields:
        Category: &category $metadata.type
        category: *category
        OperationName: &activity $api.operation
        operationName: *activity
        ActivityType: *activity
        # One rule looks here for the changed properties.
        properties.message: {any: [*activity, {from: $changes, type: json}]}
        Status: {any: [$status_code, $status_detail]}
        properties.result: $status_code
        failure_status_reason: $status_detail
        Initiatedby: $actor.user.name
        Target: $entity_name
        additionalDetails.additionalInfo: {from: $details, find: {key: AdditionalInfo}, get: value}
        ConsentContext.IsAdminConsent:
          {from: $changes, find: {displayName: ConsentContext.IsAdminConsent}, get: newValue, match: '\w+'}
    - {product: azure, service: [riskdetection, pim], where: {riskEventType: "*"}}
  found_in:
    - fields: [riskEventType, userPrincipalName, userId, userDisplayName, ipAddress, lastUpdatedDateTime]
      when: {$class_uid: 2004}
    - fields: [createdDateTime, status.errorCode, status.failureReason, clientAppUsed, ipAddress, appId,
               appDisplayName, userDisplayName, userAgent]
      when: {$api.operation: Sign-in activity}
    - {fields: [userPrincipalName, userId], when: {$api.operation: Sign-in activity, $actor.user.email_addr: "*"}}
    - fields: [servicePrincipalName, servicePrincipalId]
      when: {$api.operation: Sign-in activity}
      unless: {$actor.user.email_addr: "*"}
    - fields: &audit [activityDisplayName, activityDateTime, result, resultReason, initiatedBy.user.displayName,
                      initiatedBy.user.ipAddress, initiatedBy.app.appId]
      when: {$api.service.name: "*"}
    - {fields: *audit, when: {$metadata.log_name: [AuditLogs, Audit], operationName: "*"}}
    - fields: [initiatedBy.user.userPrincipalName, initiatedBy.user.id]
      when: {$api.service.name: "*"}
      unless: {$actor.app_name: "*"}
    - fields: [initiatedBy.app.displayName, initiatedBy.app.servicePrincipalId]
      when: {$api.service.name: "*", $actor.app_name: "*"}
    - {fields: operationName, when: {$metadata.log_name: "*"}}
    - {fields: resourceDisplayName, when: {$class_uid: 3002}, unless: {$service.name: Microsoft Entra ID}}
