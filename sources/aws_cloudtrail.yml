name: aws_cloudtrail
description: AWS CloudTrail management, data, network activity and Insights events
format:
  type: json
  records: Records
  not_events: {has_field: digestStartTime}
recognise:
  - when: {eventVersion: "*", eventTime: "*", awsRegion: "*"}
  - when: {eventSource: "*", eventName: "*", eventTime: "*"}

fields:
  # Who called, and from where. OCSF's user needs a name, an id or an account.
  caller: [$actor.user.account.uid, $actor.user.uid, $actor.user.name]
  actor_known: [$caller, $actor.app_name, $actor.session.credential_uid]
  source_name: {from: sourceIPAddress, unless: {sourceIPAddress: ["null", ""]}}

  # Each class has its activity only when the record has what that class requires.
  sign_in:
    from: eventName
    lookup:
      ConsoleLogin: 1
      UserAuthentication: 1
      ExternalIdPDirectoryLogin: 1
      Authenticate: 1
      AssumeRoleWithSAML: 1
      AssumeRoleWithWebIdentity: 1
      Logout: 2
      CheckMfa: 6
      CredentialChallenge: 6
      CredentialVerification: 6
    when:
      eventSource: [signin.amazonaws.com, sso.amazonaws.com, sts.amazonaws.com]
      $caller: "*"
  assumed_role:
    from: requestParameters.roleArn
    when: {eventName: AssumeRole, eventSource: sts.amazonaws.com}
  authentication: [$sign_in, {value: 7, when: {$assumed_role: "*"}}]

  iam_activity:
    from: eventName
    lookup:
      CreateUser: 1
      CreateRole: 1
      ChangePassword: 3
      UpdateLoginProfile: 4
      DeleteUser: 6
      DeleteRole: 6
      AttachUserPolicy: 7
      AttachRolePolicy: 7
      PutUserPolicy: 7
      PutRolePolicy: 7
      DetachUserPolicy: 8
      DetachRolePolicy: 8
      DeleteUserPolicy: 8
      DeleteRolePolicy: 8
      EnableMFADevice: 10
      DeactivateMFADevice: 11
      CreateLoginProfile: 99
      DeleteLoginProfile: 99
      CreateAccessKey: 99
      UpdateAccessKey: 99
      DeleteAccessKey: 99
      UpdateUser: 99
      UpdateAssumeRolePolicy: 99
    when: {eventSource: iam.amazonaws.com}
  changed_name:
    first:
      - requestParameters.userName
      - requestParameters.roleName
      - responseElements.accessKey.userName
    when: {$iam_activity: "*"}
  caller_is_subject: [$sign_in, {from: $iam_activity, when: {eventName: ChangePassword, $caller: "*"}}]
  account_change: {first: [$changed_name, $caller_is_subject], when: {$iam_activity: "*"}}

  # CloudTrail's own readOnly flag outranks the verb: GetFederationToken reads nothing.
  api_activity:
    first:
      - {value: 2, when: {readOnly: "true"}}
      - from: eventName
        lookup:
          {Get*: 2, BatchGet*: 2, List*: 2, Describe*: 2, Head*: 2, Lookup*: 2, Search*: 2}
        unless: {readOnly: "false"}
      - from: eventName
        lookup:
          Create*: 1
          Allocate*: 1
          Copy*: 1
          Import*: 1
          Register*: 1
          RunInstances: 1
          PutObject: 1
          Add*: 3
          Associate*: 3
          Attach*: 3
          Authorize*: 3
          Change*: 3
          Detach*: 3
          Disable*: 3
          Disassociate*: 3
          Enable*: 3
          Modify*: 3
          Put*: 3
          Remove*: 3
          Replace*: 3
          Revoke*: 3
          Set*: 3
          Tag*: 3
          Untag*: 3
          Update*: 3
          Delete*: 4
          BatchDelete*: 4
          Deregister*: 4
          Release*: 4
          Terminate*: 4
        default: 99

  instances: [requestParameters.instancesSet.items, responseElements.instancesSet.items]

  # Sign-in events report failure here, often with no error code.
  sign_in_result:
    first:
      - responseElements.ConsoleLogin
      - responseElements.SwitchRole
      - responseElements.CheckMfa
      - serviceEventDetails.UserAuthentication
      - serviceEventDetails.CredentialChallenge
      - serviceEventDetails.CredentialVerification
    when: {eventSource: signin.amazonaws.com}

columns:
  ts: {from: eventTime, type: timestamp}
  time: {from: eventTime, type: epoch_ms}
  class_uid:
    type: int
    first:
      - {value: 3002, when: {$authentication: "*"}}
      - {value: 3001, when: {$account_change: "*"}}
      - {value: 6003, when: {eventName: "*", $source_name: "*", $actor_known: "*"}}
      - {value: 0}
  class_name:
    from: $class_uid
    lookup: {6003: API Activity, 3002: Authentication, 3001: Account Change, 0: Base Event}
  category_uid: {from: $class_uid, lookup: {6003: 6, 3002: 3, 3001: 3, 0: 0}, type: int}
  activity_id:
    type: int
    first:
      - {from: $api_activity, when: {$class_uid: 6003}}
      - $authentication
      - {from: $iam_activity, when: {$class_uid: 3001}}
      - {value: 99}
  activity_name:
    - from: $type_uid
      lookup:
        600301: Create
        600302: Read
        600303: Update
        600304: Delete
        300201: Logon
        300202: Logoff
        300206: Preauth
        300207: Account Switch
        300101: Create
        300103: Password Change
        300104: Password Reset
        300106: Delete
        300107: Attach Policy
        300108: Detach Policy
        300110: MFA Factor Enable
        300111: MFA Factor Disable
    - insightDetails.insightType
    - eventName
  type_uid: {sum: {$class_uid: 100, $activity_id: 1}, type: long}
  severity_id: {value: 1, type: int}
  status_id:
    type: int
    first:
      - {value: 2, when: {errorCode: "*"}}
      - {value: 2, when: {errorMessage: "*"}}
      - {value: 2, when: {$sign_in_result: Failure}}
      - {value: 1, unless: {eventType: AwsCloudTrailInsight}}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}

  api.operation: [eventName, insightDetails.eventName]
  api.version: apiVersion
  api.service.name: [eventSource, insightDetails.eventSource]
  api.request.uid: requestID
  api.request.data: {from: requestParameters, type: json, when: {$api.request.uid: "*"}}
  api.response.error: errorCode
  api.response.error_message: errorMessage
  api.response.data: {from: responseElements, type: json}

  actor.user.name:
    - userIdentity.userName
    - {from: userIdentity.sessionContext.sessionIssuer.userName, when: {userIdentity.type: AssumedRole}}
    - {from: userIdentity.invokedBy, when: {userIdentity.type: AWSService}}
  actor.user.uid: [userIdentity.arn, userIdentity.onBehalfOf.userId]
  actor.user.uid_alt: {from: userIdentity.principalId, when: {$caller: "*"}}
  actor.user.type: {from: userIdentity.type, when: {$caller: "*"}}
  actor.user.account.uid: userIdentity.accountId
  actor.session.credential_uid: [userIdentity.accessKeyId, userIdentity.credentialId]
  actor.session.issuer: userIdentity.sessionContext.sessionIssuer.arn
  actor.session.created_time: {from: userIdentity.sessionContext.attributes.creationDate, type: epoch_ms}
  actor.session.is_mfa: {from: userIdentity.sessionContext.attributes.mfaAuthenticated, type: boolean}
  actor.idp.uid:
    - userIdentity.identityProvider
    - userIdentity.onBehalfOf.identityStoreArn
    - userIdentity.sessionContext.webIdFederationData.federatedProvider
  actor.app_name: userIdentity.invokedBy

  src_endpoint.ip: {from: sourceIPAddress, type: ip}
  src_endpoint.domain: {from: $source_name, unless: {$src_endpoint.ip: "*"}}
  src_endpoint.proxy_endpoint.uid: {from: vpcEndpointId, when: {$source_name: "*"}}
  src_endpoint.proxy_endpoint.owner.account.uid:
    {from: vpcEndpointAccountId, when: {$src_endpoint.proxy_endpoint.uid: "*"}}
  dst_endpoint.hostname: {from: tlsDetails.clientProvidedHostHeader, when: {$class_uid: [6003, 3002]}}
  http_request.user_agent: {from: userAgent, unless: {$class_uid: 0}}
  resources:
    each: resources
    columns:
      uid: ARN
      name: ARNPrefix
      type: type
      owner.account.uid: accountId
    when: {$class_uid: 6003}

  # Who signed in, the role assumed, or the user or role changed.
  user.name: [$changed_name, {from: $actor.user.name, when: {$caller_is_subject: "*"}}]
  user.uid:
    - $assumed_role
    - {from: $actor.user.uid, when: {$caller_is_subject: "*"}}
    - {first: [responseElements.user.arn, responseElements.role.arn], when: {$class_uid: 3001}}
  user.account.uid: {from: $actor.user.account.uid, when: {$caller_is_subject: "*"}}
  service.name: {from: eventSource, when: {$class_uid: 3002}}
  is_mfa:
    from: additionalEventData.MFAUsed
    lookup: {"Yes": "true", "No": "false"}
    type: boolean
    when: {$class_uid: 3002}

  # What the call is about, and the key or session that it made. `after` leaves each where it was logged.
  observables:
    items:
      - {type_id: {value: 19, type: int}, value: {from: responseElements.credentials.accessKeyId, after: ""}}
      - {type_id: {value: 19, type: int}, value: {from: responseElements.accessKey.accessKeyId, after: ""}}
      - {type_id: {value: 19, type: int}, value: {from: requestParameters.accessKeyId, after: ""}}
      - {type_id: {value: 31, type: int}, value: {from: responseElements.assumedRoleUser.arn, after: ""}}
      - {type_id: {value: 4, type: int}, value: {from: requestParameters.userName, after: ""}}
      - {type_id: {value: 4, type: int}, value: {from: requestParameters.roleName, after: ""}}
      - {type_id: {value: 10, type: int}, value: {from: requestParameters.policyArn, after: ""}}
      - {type_id: {value: 10, type: int}, value: {from: requestParameters.secretId, after: ""}}
      - {type_id: {value: 10, type: int}, value: {from: requestParameters.bucketName, after: ""}}
      - {type_id: {value: 10, type: int}, value: {from: requestParameters.instanceId, after: ""}}
      - {type_id: {value: 10, type: int}, value: {from: $instances, at: 0, get: instanceId}}

  cloud.provider: {value: AWS}
  cloud.region: awsRegion
  cloud.account.uid: recipientAccountId

  metadata.uid: eventID
  metadata.correlation_uid: sharedEventID
  metadata.event_code: eventType
  metadata.type: eventCategory
  metadata.log_version: eventVersion
  metadata.product.name: {value: CloudTrail}
  metadata.product.vendor_name: {value: AWS}
  metadata.profiles: {value: [cloud, host]}
  metadata.version: {value: 1.8.0}

# The role whose session called.
index: {fields: {actor.session.issuer: user}}

sigma:
  serves: {product: aws, service: cloudtrail}
  found_in:
    - {fields: [eventName, eventSource], unless: {eventType: AwsCloudTrailInsight}}
    - fields: [insightDetails.eventName, insightDetails.eventSource, insightDetails.insightType]
      when: {eventType: AwsCloudTrailInsight}
    - fields:
        - userIdentity.sessionContext.sessionIssuer.userName
        - userIdentity.sessionContext.webIdFederationData.federatedProvider
      when: {$actor.user.type: AssumedRole}
    - {fields: userIdentity.onBehalfOf.userId, unless: {$actor.user.uid: ["arn:*", ""]}}
    - fields: [userIdentity.onBehalfOf.identityStoreArn, userIdentity.credentialId]
      when: {$actor.idp.uid: "arn:aws:identitystore:*"}
