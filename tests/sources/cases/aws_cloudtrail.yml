every_row:
  severity_id: 1
  cloud.provider: AWS
  metadata.product.name: CloudTrail
  metadata.product.vendor_name: AWS
  metadata.profiles: [cloud, host]
  metadata.version: 1.8.0

parts:
  - &api {class_uid: 6003, class_name: API Activity, category_uid: 6}
  - &authentication {class_uid: 3002, class_name: Authentication, category_uid: 3}
  - &account_change {class_uid: 3001, class_name: Account Change, category_uid: 3}
  - &base {class_uid: 0, class_name: Base Event, category_uid: 0, activity_id: 99, type_uid: 99}
  - &success {status_id: 1, status: Success}
  - &failure {status_id: 2, status: Failure}
  - &read {<<: *api, activity_id: 2, activity_name: Read, type_uid: 600302}
  - &plain {ts: 2026-03-01T10:00:00Z, actor.user.name: dev, src_endpoint.ip: 192.0.2.7}

cases:
  assumed_role_with_every_field:
    input: |
      {"Records": [{"eventVersion": "1.11", "userIdentity": {"type": "AssumedRole",
        "principalId": "AROAEXAMPLE:build", "arn": "arn:aws:sts::111122223333:assumed-role/deploy/build",
        "accountId": "111122223333", "accessKeyId": "ASIAEXAMPLE", "sessionContext": {
          "sessionIssuer": {"type": "Role", "principalId": "AROAEXAMPLE", "accountId": "111122223333",
            "arn": "arn:aws:iam::111122223333:role/deploy", "userName": "deploy"},
          "attributes": {"creationDate": "2026-03-01T09:30:00Z", "mfaAuthenticated": "false"},
          "sourceIdentity": "pipeline"}},
        "eventTime": "2026-03-01T10:00:00Z", "eventSource": "s3.amazonaws.com", "eventName": "PutObject",
        "awsRegion": "eu-west-1", "sourceIPAddress": "2001:DB8:0:0::7", "userAgent": "aws-cli/2.31",
        "requestParameters": {"bucketName": "art", "key": "a \"b\".zip"},
        "responseElements": {"x-amz-version-id": "v7"}, "additionalEventData": {"bytesTransferredIn": 512},
        "requestID": "R1", "eventID": "e1", "readOnly": false, "apiVersion": "2006-03-01",
        "resources": [{"type": "AWS::S3::Object", "ARN": "arn:aws:s3:::art/a.zip"},
          {"accountId": "444455556666", "type": "AWS::S3::Bucket", "ARN": "arn:aws:s3:::art"},
          {"type": "AWS::S3::Object", "ARNPrefix": "arn:aws:s3:::art/old/"}],
        "eventType": "AwsApiCall", "managementEvent": false, "recipientAccountId": "444455556666",
        "sharedEventID": "s1", "vpcEndpointId": "vpce-1", "vpcEndpointAccountId": "777788889999",
        "eventCategory": "Data", "tlsDetails": {"tlsVersion": "TLSv1.3", "keyExchange": "x25519",
          "cipherSuite": "TLS_AES_128_GCM_SHA256", "clientProvidedHostHeader": "art.s3.amazonaws.com"}}]}
    rows:
      - <<: [*api, *success]
        ts: 2026-03-01T10:00:00Z
        activity_id: 1
        activity_name: Create
        type_uid: 600301
        api.operation: PutObject
        api.version: "2006-03-01"
        api.service.name: s3.amazonaws.com
        api.request.uid: R1
        api.request.data: '{"bucketName":"art","key":"a \"b\".zip"}'
        observables: [{type_id: 10, value: art}]
        api.response.data: '{"x-amz-version-id":"v7"}'
        actor.user.name: deploy
        actor.user.uid: arn:aws:sts::111122223333:assumed-role/deploy/build
        actor.user.uid_alt: AROAEXAMPLE:build
        actor.user.type: AssumedRole
        actor.user.account.uid: "111122223333"
        actor.session.credential_uid: ASIAEXAMPLE
        actor.session.issuer: arn:aws:iam::111122223333:role/deploy
        actor.session.created_time: 2026-03-01T09:30:00Z
        actor.session.is_mfa: false
        src_endpoint.ip: 2001:db8::7
        src_endpoint.proxy_endpoint.uid: vpce-1
        src_endpoint.proxy_endpoint.owner.account.uid: "777788889999"
        dst_endpoint.hostname: art.s3.amazonaws.com
        http_request.user_agent: aws-cli/2.31
        resources:
          - {uid: "arn:aws:s3:::art/a.zip", type: "AWS::S3::Object"}
          - {uid: "arn:aws:s3:::art", type: "AWS::S3::Bucket", owner: {account: {uid: "444455556666"}}}
          - {name: "arn:aws:s3:::art/old/", type: "AWS::S3::Object"}
        cloud.region: eu-west-1
        cloud.account.uid: "444455556666"
        metadata.uid: e1
        metadata.correlation_uid: s1
        metadata.event_code: AwsApiCall
        metadata.type: Data
        metadata.log_version: "1.11"
        unmapped:
          userIdentity:
            sessionContext:
              sessionIssuer: {type: Role, principalId: AROAEXAMPLE, accountId: "111122223333"}
              sourceIdentity: pipeline
          additionalEventData: {bytesTransferredIn: 512}
          readOnly: false
          managementEvent: false
          tlsDetails: {tlsVersion: TLSv1.3, keyExchange: x25519, cipherSuite: TLS_AES_128_GCM_SHA256}

  verbs_and_unsorted_times:
    input: |
      {"eventTime": "2026-03-01T12:00:00Z", "eventName": "Decrypt", "readOnly": true, "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}}
      {"eventTime": "2026-03-01T10:00:00Z", "eventName": "ListKeys", "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}}
      {"eventTime": "2026-03-01T14:00:00Z", "eventName": "GetFederationToken", "readOnly": false, "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}}
      {"eventTime": "2026-03-01T11:00:00Z", "eventName": "PutBucketPolicy", "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}}
      {"eventTime": "2026-03-01T13:00:00Z", "eventName": "DeleteTrail", "errorCode": "AccessDenied", "errorMessage": "No.", "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}}
    rows:
      - {<<: [*read, *success, *plain], api.operation: ListKeys}
      - <<: [*api, *success, *plain]
        ts: 2026-03-01T11:00:00Z
        api.operation: PutBucketPolicy
        activity_id: 3
        activity_name: Update
        type_uid: 600303
      - {<<: [*read, *success, *plain], ts: 2026-03-01T12:00:00Z, api.operation: Decrypt, unmapped: {readOnly: true}}
      - <<: [*api, *failure, *plain]
        ts: 2026-03-01T13:00:00Z
        api.operation: DeleteTrail
        api.response.error: AccessDenied
        api.response.error_message: No.
        activity_id: 4
        activity_name: Delete
        type_uid: 600304
      - <<: [*api, *success, *plain]
        ts: 2026-03-01T14:00:00Z
        api.operation: GetFederationToken
        activity_id: 99
        activity_name: GetFederationToken
        type_uid: 600399
        unmapped: {readOnly: false}

  service_as_source_and_identity_without_type:
    input: |
      {"eventTime": "2026-03-01T10:00:00Z", "eventName": "GetBucketAcl", "sourceIPAddress": "config.amazonaws.com", "userIdentity": {"type": "AWSService", "invokedBy": "config.amazonaws.com"}}
      {"eventTime": "2026-03-01T10:00:01Z", "eventName": "GetBucketAcl", "sourceIPAddress": "AWS Internal", "userIdentity": {"accountId": "111122223333", "invokedBy": "AWS Internal"}, "requestID": "R2", "requestParameters": null, "responseElements": null}
    rows:
      - <<: [*read, *success]
        ts: 2026-03-01T10:00:00Z
        api.operation: GetBucketAcl
        src_endpoint.domain: config.amazonaws.com
        actor.user.name: config.amazonaws.com
        actor.user.type: AWSService
        actor.app_name: config.amazonaws.com
      - <<: [*read, *success]
        ts: 2026-03-01T10:00:01Z
        api.operation: GetBucketAcl
        api.request.uid: R2
        src_endpoint.domain: AWS Internal
        actor.user.account.uid: "111122223333"
        actor.app_name: AWS Internal

  parameters_without_a_request_id:
    input: |
      {"eventTime": "2026-03-01T10:00:00Z", "eventName": "GetKey", "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}, "requestParameters": {"keyId": "k"}}
    rows:
      - {<<: [*read, *success, *plain], api.operation: GetKey, unmapped: {requestParameters: {keyId: k}}}

  console_sign_in:
    input: |
      {"eventTime": "2026-03-01T10:00:00Z", "eventID": "e2", "eventSource": "signin.amazonaws.com", "eventName": "ConsoleLogin", "sourceIPAddress": "192.0.2.7", "userIdentity": {"type": "Root", "arn": "arn:aws:iam::111122223333:root", "accountId": "111122223333"}, "responseElements": {"ConsoleLogin": "Success"}, "additionalEventData": {"MFAUsed": "Yes"}}
      {"eventTime": "2026-03-01T10:00:01Z", "eventID": "e3", "eventSource": "signin.amazonaws.com", "eventName": "ConsoleLogin", "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}, "responseElements": {"ConsoleLogin": "Failure"}, "additionalEventData": {"MFAUsed": "No"}}
    rows:
      - <<: &logon
          <<: [*authentication, *success]
          activity_id: 1
          activity_name: Logon
          type_uid: 300201
          api.operation: ConsoleLogin
          api.service.name: signin.amazonaws.com
          service.name: signin.amazonaws.com
          src_endpoint.ip: 192.0.2.7
        ts: 2026-03-01T10:00:00Z
        metadata.uid: e2
        api.response.data: '{"ConsoleLogin":"Success"}'
        actor.user.type: Root
        actor.user.uid: arn:aws:iam::111122223333:root
        actor.user.account.uid: "111122223333"
        user.uid: arn:aws:iam::111122223333:root
        user.account.uid: "111122223333"
        is_mfa: true
        unmapped: {additionalEventData: {MFAUsed: "Yes"}}
      - <<: [*failure, *logon]
        ts: 2026-03-01T10:00:01Z
        metadata.uid: e3
        api.response.data: '{"ConsoleLogin":"Failure"}'
        actor.user.name: dev
        user.name: dev
        is_mfa: false
        unmapped: {additionalEventData: {MFAUsed: "No"}}

  federated_sign_in:
    input: |
      {"eventTime": "2026-03-01T10:00:00Z", "eventSource": "sts.amazonaws.com", "eventName": "AssumeRoleWithSAML", "sourceIPAddress": "192.0.2.7", "userIdentity": {"type": "SAMLUser", "userName": "dev", "identityProvider": "idp7"}}
      {"eventTime": "2026-03-01T10:00:01Z", "eventSource": "signin.amazonaws.com", "eventName": "CredentialVerification", "sourceIPAddress": "192.0.2.7", "userIdentity": {"type": "IdentityCenterUser", "credentialId": "c1", "onBehalfOf": {"userId": "u1", "identityStoreArn": "arn:aws:identitystore::111122223333:identitystore/d-1"}}, "serviceEventDetails": {"CredentialVerification": "Failure"}}
    rows:
      - <<: [*plain, *logon]
        api.operation: AssumeRoleWithSAML
        api.service.name: sts.amazonaws.com
        service.name: sts.amazonaws.com
        actor.user.type: SAMLUser
        actor.idp.uid: idp7
        user.name: dev
      - <<: [*failure, *logon]
        ts: 2026-03-01T10:00:01Z
        activity_id: 6
        activity_name: Preauth
        type_uid: 300206
        api.operation: CredentialVerification
        actor.user.type: IdentityCenterUser
        actor.user.uid: u1
        actor.session.credential_uid: c1
        actor.idp.uid: arn:aws:identitystore::111122223333:identitystore/d-1
        user.uid: u1
        unmapped: {serviceEventDetails: {CredentialVerification: Failure}}

  assume_role_names_the_role_unless_denied:
    input: |
      {"eventTime": "2026-03-01T10:00:00Z", "eventSource": "sts.amazonaws.com", "eventName": "AssumeRole", "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}, "requestID": "R3", "requestParameters": {"roleArn": "arn:aws:iam::111122223333:role/ops"}, "resources": [{"ARN": "arn:aws:iam::111122223333:role/ops"}]}
      {"eventTime": "2026-03-01T10:00:01Z", "eventSource": "sts.amazonaws.com", "eventName": "AssumeRole", "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}, "errorCode": "AccessDenied", "requestParameters": null}
    rows:
      - <<: [*authentication, *success, *plain]
        activity_id: 7
        activity_name: Account Switch
        type_uid: 300207
        api.operation: AssumeRole
        api.service.name: sts.amazonaws.com
        api.request.uid: R3
        api.request.data: '{"roleArn":"arn:aws:iam::111122223333:role/ops"}'
        service.name: sts.amazonaws.com
        user.uid: arn:aws:iam::111122223333:role/ops
        unmapped: {resources: [{ARN: "arn:aws:iam::111122223333:role/ops"}]}
      - <<: [*api, *failure, *plain]
        ts: 2026-03-01T10:00:01Z
        activity_id: 99
        activity_name: AssumeRole
        type_uid: 600399
        api.operation: AssumeRole
        api.service.name: sts.amazonaws.com
        api.response.error: AccessDenied

  account_changes:
    input: |
      {"eventTime": "2026-03-01T10:00:00Z", "eventSource": "iam.amazonaws.com", "eventName": "CreateUser", "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}, "requestID": "R4", "requestParameters": {"userName": "temp"}, "responseElements": {"user": {"arn": "arn:aws:iam::111122223333:user/temp"}}, "tlsDetails": {"clientProvidedHostHeader": "iam.amazonaws.com"}}
      {"eventTime": "2026-03-01T10:00:01Z", "eventSource": "iam.amazonaws.com", "eventName": "AttachRolePolicy", "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}, "requestID": "R5", "requestParameters": {"roleName": "ops"}, "errorCode": "LimitExceeded"}
      {"eventTime": "2026-03-01T10:00:02Z", "eventSource": "iam.amazonaws.com", "eventName": "ChangePassword", "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}}
      {"eventTime": "2026-03-01T10:00:03Z", "eventSource": "iam.amazonaws.com", "eventName": "CreateAccessKey", "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}, "responseElements": {"accessKey": {"userName": "dev"}}}
    rows:
      - <<: &iam {<<: [*account_change, *success, *plain], api.service.name: iam.amazonaws.com}
        activity_id: 1
        activity_name: Create
        type_uid: 300101
        api.operation: CreateUser
        api.request.uid: R4
        api.request.data: '{"userName":"temp"}'
        observables: [{type_id: 4, value: temp}]
        api.response.data: '{"user":{"arn":"arn:aws:iam::111122223333:user/temp"}}'
        user.name: temp
        user.uid: arn:aws:iam::111122223333:user/temp
        unmapped: {tlsDetails: {clientProvidedHostHeader: iam.amazonaws.com}}
      - <<: [*failure, *iam]
        ts: 2026-03-01T10:00:01Z
        activity_id: 7
        activity_name: Attach Policy
        type_uid: 300107
        api.operation: AttachRolePolicy
        api.request.uid: R5
        api.request.data: '{"roleName":"ops"}'
        observables: [{type_id: 4, value: ops}]
        api.response.error: LimitExceeded
        user.name: ops
      - <<: *iam
        ts: 2026-03-01T10:00:02Z
        activity_id: 3
        activity_name: Password Change
        type_uid: 300103
        api.operation: ChangePassword
        user.name: dev
      - <<: *iam
        ts: 2026-03-01T10:00:03Z
        activity_id: 99
        activity_name: CreateAccessKey
        type_uid: 300199
        api.operation: CreateAccessKey
        api.response.data: '{"accessKey":{"userName":"dev"}}'
        user.name: dev

  not_account_changes:
    input: |
      {"eventTime": "2026-03-01T10:00:00Z", "eventSource": "iam.amazonaws.com", "eventName": "CreateUser", "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}, "errorCode": "AccessDenied", "requestParameters": null}
      {"eventTime": "2026-03-01T10:00:01Z", "eventSource": "transfer.amazonaws.com", "eventName": "CreateUser", "sourceIPAddress": "192.0.2.7", "userIdentity": {"userName": "dev"}, "requestID": "R6", "requestParameters": {"userName": "sftp"}}
    rows:
      - <<: [*failure, &create {<<: [*api, *plain], activity_id: 1, activity_name: Create, type_uid: 600301}]
        api.operation: CreateUser
        api.service.name: iam.amazonaws.com
        api.response.error: AccessDenied
      - <<: [*success, *create]
        ts: 2026-03-01T10:00:01Z
        api.operation: CreateUser
        api.service.name: transfer.amazonaws.com
        api.request.uid: R6
        api.request.data: '{"userName":"sftp"}'
        observables: [{type_id: 4, value: sftp}]

  insight:
    input: |
      {"eventTime": "2026-03-01T10:00:00Z", "eventID": "e4", "sharedEventID": "s4", "eventType": "AwsCloudTrailInsight", "eventCategory": "Insight", "insightDetails": {"state": "Start", "eventSource": "ssm.amazonaws.com", "eventName": "GetParameter", "insightType": "ApiErrorRateInsight", "errorCode": "AccessDenied", "insightContext": {"statistics": {"baseline": {"average": 0.25}}}}}
    rows:
      - <<: *base
        ts: 2026-03-01T10:00:00Z
        activity_name: ApiErrorRateInsight
        api.operation: GetParameter
        api.service.name: ssm.amazonaws.com
        metadata.uid: e4
        metadata.correlation_uid: s4
        metadata.event_code: AwsCloudTrailInsight
        metadata.type: Insight
        unmapped:
          insightDetails: {state: Start, errorCode: AccessDenied, insightContext: {statistics: {baseline: {average: 0.25}}}}

  network_activity:
    input: |
      {"eventTime": "2026-03-01T10:00:00Z", "eventID": "e5", "eventType": "AwsVpceEvent", "eventCategory": "NetworkActivity", "eventName": "ListKeys", "errorCode": "VpceAccessDenied", "sourceIPAddress": "10.0.0.9", "userIdentity": {"type": "AWSAccount", "principalId": "AIDAEXAMPLE", "accountId": "444455556666"}, "vpcEndpointId": "vpce-2"}
    rows:
      - <<: [*read, *failure]
        ts: 2026-03-01T10:00:00Z
        api.operation: ListKeys
        api.response.error: VpceAccessDenied
        actor.user.type: AWSAccount
        actor.user.uid_alt: AIDAEXAMPLE
        actor.user.account.uid: "444455556666"
        src_endpoint.ip: 10.0.0.9
        src_endpoint.proxy_endpoint.uid: vpce-2
        metadata.uid: e5
        metadata.event_code: AwsVpceEvent
        metadata.type: NetworkActivity

  odd_fields:
    input: |
      {"eventTime": "2026-03-01T10:00:00Z", "eventID": "e6", "eventName": "ListKeys", "sourceIPAddress": "null", "userAgent": "cli", "userIdentity": {"userName": "dev"}}
      {"eventTime": "2026-03-01T10:00:01Z", "eventName": "ListKeys", "sourceIPAddress": "192.0.2.7", "userAgent": ["a", "b"], "userIdentity": {"userName": "dev"}, "recipientAccountId": 111122223333, "resources": "none"}
    rows:
      - <<: [*base, *success]
        ts: 2026-03-01T10:00:00Z
        activity_name: ListKeys
        api.operation: ListKeys
        actor.user.name: dev
        metadata.uid: e6
        unmapped: {sourceIPAddress: "null", userAgent: cli}
      - <<: [*read, *success, *plain]
        ts: 2026-03-01T10:00:01Z
        api.operation: ListKeys
        cloud.account.uid: "111122223333"
        unmapped: {userAgent: [a, b], resources: none}
