name: gcp
description: Google Cloud Logging entries, with audit, VPC flow, firewall, DNS and load balancer logs in depth
extends: [_http, _sigma_webserver, _sigma_dns, _sigma_firewall]
format:
  type: json
  records: entries
recognise:
  - when: {logName: [projects/*, organizations/*, folders/*, billingAccounts/*], insertId: "*"}

fields:
  # A sink to BigQuery gives the audit payload another name.
  operation: [protoPayload.methodName, protopayload_auditlog.methodName]
  service: [protoPayload.serviceName, protopayload_auditlog.serviceName]
  resource_name: [protoPayload.resourceName, protopayload_auditlog.resourceName]
  principal:
    [protoPayload.authenticationInfo.principalEmail, protopayload_auditlog.authenticationInfo.principalEmail]
  subject:
    [protoPayload.authenticationInfo.principalSubject, protopayload_auditlog.authenticationInfo.principalSubject]
  caller: [protoPayload.requestMetadata.callerIp, protopayload_auditlog.requestMetadata.callerIp]
  error_code: {first: [protoPayload.status.code, protopayload_auditlog.status.code], type: int}
  verb: {from: $operation, match: '[^.]+$', case: lower}
  crud:
    from: $verb
    lookup: {create*: 1, insert*: 1, get*: 2, list*: 2, aggregatedlist: 2, search*: 2, access*: 2, watch: 2,
             update*: 3, patch*: 3, set*: 3, add*: 3, remove*: 3, enable*: 3, disable*: 3, delete*: 4, destroy*: 4}
    default: 99
  sign_in:
    from: $operation
    lookup:
      google.login.LoginService.loginSuccess: 1
      google.login.LoginService.loginFailure: 1
      google.login.LoginService.logout: 2
      google.login.LoginService.loginChallenge: 6
      google.login.LoginService.loginVerification: 6
    when: {$principal: "*"}
  admin_event: {from: protoPayload.metadata.event, at: 0, get: parameter}
  group: {from: $admin_event, find: {name: GROUP_EMAIL}, get: value}
  group_change:
    from: $operation
    lookup:
      google.admin.AdminService.addGroupMember: 3
      google.admin.AdminService.removeGroupMember: 4
      google.admin.AdminService.deleteGroup: 5
      google.admin.AdminService.createGroup: 6
    when: {$group: "*"}

  method: {from: httpRequest.requestMethod, when: {$class_uid: 4002}}
  url: {from: httpRequest.requestUrl, when: {$class_uid: 4002}}
  flow_source: {from: jsonPayload.connection.src_ip, type: ip}
  # A firewall's entry names the machine that the rule guards and the remote one, not the source and destination.
  ingress: {value: "yes", when: {jsonPayload.rule_details.direction: INGRESS}}
  egress: {value: "yes", when: {jsonPayload.rule_details.direction: EGRESS}}
  source_vm:
    - jsonPayload.src_instance.vm_name
    - {from: jsonPayload.instance.vm_name, when: {$egress: "*"}}
    - {from: jsonPayload.remote_instance.vm_name, when: {$ingress: "*"}}
  destination_vm:
    - jsonPayload.dest_instance.vm_name
    - {from: jsonPayload.instance.vm_name, when: {$ingress: "*"}}
    - {from: jsonPayload.remote_instance.vm_name, when: {$egress: "*"}}
  resolver_client: {from: jsonPayload.sourceIP, type: ip, when: {jsonPayload.queryName: "*"}}

columns:
  ts: {first: [timestamp, receiveTimestamp], type: timestamp}
  start_time: {from: jsonPayload.start_time, type: epoch_ms}
  end_time: {from: jsonPayload.end_time, type: epoch_ms}
  duration: {from: httpRequest.latency, before: s, scale: 1000, type: long}
  class_uid:
    type: int
    first:
      - {value: 3002, when: {$sign_in: "*"}}
      - {value: 3006, when: {$group_change: "*"}}
      - {value: 6003, when: {$operation: "*"}}
      - {value: 4002, when: {httpRequest.requestMethod: "*"}}
      - {value: 4001, when: {$flow_source: "*"}}
      - {value: 4003, when: {$resolver_client: "*"}}
      - {value: 0}
  activity_id:
    type: int
    first:
      - $sign_in
      - $group_change
      - {from: $crud, when: {$class_uid: 6003}}
      - {from: $http_activity, when: {$class_uid: 4002}}
      - {value: 5, when: {$class_uid: 4001, jsonPayload.disposition: DENIED}}
      - {from: $class_uid, lookup: {4001: 6, 4003: 6, 0: 0}}
  activity_name:
    - {from: $http_activity_name, when: {$class_uid: 4002}}
    - from: $type_uid
      lookup: {300201: Logon, 300202: Logoff, 300206: Preauth, 300603: Add User, 300604: Remove User,
               300605: Delete, 300606: Create, 600301: Create, 600302: Read, 600303: Update, 600304: Delete,
               400105: Refuse, 400106: Traffic, 400306: Traffic, 0: Unknown}
    - $operation
  severity_id:
    from: severity
    lookup: {WARNING: 2, ERROR: 3, CRITICAL: 4, ALERT: 5, EMERGENCY: 6}
    default: 1
    type: int
  status_id:
    type: int
    first:
      - {value: 2, when: {$operation: google.login.LoginService.loginFailure}}
      - {from: $error_code, lookup: {0: 1, "*": 2}}
      - {value: 1, when: {$operation: "*"}, unless: {$sign_in: 6}}
      - {from: $http_response.code, lookup: {1*: 1, 2*: 1, 3*: 1, 4*: 2, 5*: 2}}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  status_detail: [jsonPayload.statusDetails, jsonPayload.disposition]
  message: [textPayload, jsonPayload.message]
  action_id:
    first: [jsonPayload.disposition, jsonPayload.enforcedSecurityPolicy.outcome]
    lookup: {ALLOWED: 1, ACCEPT: 1, DENIED: 2, DENY: 2}
    type: int
  action: {from: $action_id, lookup: {1: Allowed, 2: Denied}}
  firewall_rule.name: [jsonPayload.rule_details.reference, jsonPayload.enforcedSecurityPolicy.name]

  api.operation: $operation
  api.service.name: {from: $service, when: {$operation: "*"}}
  api.request.uid: {first: [operation.id, insertId], when: {$operation: "*"}}
  api.request.data: {from: protoPayload.request, type: json, when: {$api.request.uid: "*"}}
  api.response.code: {from: $error_code, type: int, when: {$operation: "*"}}
  api.response.error_message:
    {first: [protoPayload.status.message, protopayload_auditlog.status.message], when: {$operation: "*"}}
  api.response.data: {from: protoPayload.response, type: json, when: {$operation: "*"}}
  actor.user.name: $principal
  actor.user.uid: $subject
  actor.session.credential_uid: protoPayload.authenticationInfo.serviceAccountKeyName
  # Google leaves out who made a denied or public read, but API Activity needs an actor.
  actor.app_name: {value: Unknown, when: {$class_uid: 6003}, unless: {$principal: "*"}}
  authorizations:
    each: protoPayload.authorizationInfo
    columns:
      decision: {from: granted, lookup: {"true": allowed}, default: denied}
      policy.name: permission
      policy.uid: resource
  resources:
    when: {$class_uid: 6003}
    items:
      - {uid: $resource_name, type: resource.type}
  user.name:
    - {from: $principal, when: {$class_uid: 3002}}
    - {from: $admin_event, find: {name: USER_EMAIL}, get: value, when: {$class_uid: 3006}}
  service.name: {from: $service, default: Google, when: {$class_uid: 3002}}
  group.name: {from: $group, when: {$class_uid: 3006}}

  # A caller inside Google is "private" or "gce-internal-ip", or is not given.
  src_endpoint.ip:
    first: [$caller, {from: httpRequest.remoteIp, when: {$class_uid: 4002}}, $flow_source, $resolver_client]
    type: ip
    unless: {$class_uid: 0}
  src_endpoint.name:
    - {from: $caller, default: Unknown, when: {$operation: "*"}, unless: {$src_endpoint.ip: "*"}}
    - {from: $source_vm, when: {$class_uid: 4001}}
    - {from: jsonPayload.vmInstanceName, when: {$class_uid: 4003}}
  src_endpoint.port: {from: jsonPayload.connection.src_port, type: port, when: {$class_uid: 4001}}
  src_endpoint.vpc_uid: {from: jsonPayload.src_vpc.vpc_name, when: {$class_uid: 4001}}
  src_endpoint.subnet_uid: {from: jsonPayload.src_vpc.subnetwork_name, when: {$class_uid: 4001}}
  dst_endpoint.ip:
    type: ip
    first:
      - {from: jsonPayload.connection.dest_ip, when: {$class_uid: 4001}}
      - {from: httpRequest.serverIp, when: {$class_uid: 4002}}
  dst_endpoint.port: {from: jsonPayload.connection.dest_port, type: port, when: {$dst_endpoint.ip: "*"}}
  dst_endpoint.name: {from: $destination_vm, when: {$class_uid: 4001}}
  dst_endpoint.vpc_uid: {from: jsonPayload.dest_vpc.vpc_name, when: {$dst_endpoint.ip: "*"}}
  dst_endpoint.subnet_uid: {from: jsonPayload.dest_vpc.subnetwork_name, when: {$dst_endpoint.ip: "*"}}
  connection_info.protocol_num: {from: jsonPayload.connection.protocol, type: int, when: {$class_uid: 4001}}
  connection_info.protocol_name:
    {from: $connection_info.protocol_num, lookup: {1: icmp, 6: tcp, 17: udp, 47: gre, 50: esp, 58: ipv6-icmp}}
  connection_info.direction_id:
    first: [jsonPayload.rule_details.direction, jsonPayload.reporter]
    lookup: {INGRESS: 1, DEST: 1, EGRESS: 2, SRC: 2}
    default: 0
    type: int
    when: {$class_uid: 4001}
  connection_info.direction: {from: $connection_info.direction_id, lookup: {1: Inbound, 2: Outbound}}
  traffic.bytes: {from: jsonPayload.bytes_sent, type: long, when: {$class_uid: 4001}}
  traffic.packets: {from: jsonPayload.packets_sent, type: long, when: {$class_uid: 4001}}
  traffic.bytes_out: {from: httpRequest.requestSize, type: long, when: {$class_uid: 4002}}
  traffic.bytes_in: {from: httpRequest.responseSize, type: long, when: {$class_uid: 4002}}

  http_request.version: {from: httpRequest.protocol, when: {$class_uid: 4002}}
  http_request.url.url_string: $url
  http_request.url.scheme: {from: $url, part: url.scheme}
  http_request.url.hostname: {from: $url, part: url.hostname}
  http_request.url.path: {from: $url, part: url.path}
  http_request.url.query_string: {from: $url, part: url.query}
  http_request.referrer: {from: httpRequest.referer, when: {$class_uid: 4002}}
  http_request.user_agent:
    first:
      - protoPayload.requestMetadata.callerSuppliedUserAgent
      - protopayload_auditlog.requestMetadata.callerSuppliedUserAgent
      - httpRequest.userAgent
    when: {$class_uid: [3002, 3006, 4002, 6003]}
  http_response.code: {from: httpRequest.status, type: int, when: {$class_uid: 4002}}

  query.hostname: {from: jsonPayload.queryName, when: {$class_uid: 4003}}
  query.type: {from: jsonPayload.queryType, when: {$class_uid: 4003}}
  rcode_id:
    from: jsonPayload.responseCode
    lookup: {NOERROR: 0, FORMERR: 1, SERVFAIL: 2, NXDOMAIN: 3, NOTIMP: 4, REFUSED: 5}
    type: int
    when: {$class_uid: 4003}
  rcode: {from: $rcode_id, lookup: {0: NoError, 1: FormError, 2: ServError, 3: NXDomain, 4: NotImp, 5: Refused}}

  cloud.provider: {value: GCP}
  cloud.account.uid: [resource.labels.project_id, {from: logName, match: '^projects/([^/]+)'}]
  cloud.org.uid: {from: logName, match: '^organizations/([^/]+)'}
  cloud.region: [resource.labels.region, {from: resource.labels.location, absent: [""]}]
  cloud.zone: resource.labels.zone

  # Entries are the same only if their project, time and insertId all are.
  metadata.uid: {join: [logName, timestamp, insertId], with: /}
  metadata.correlation_uid: trace
  metadata.log_name: logName
  metadata.log_level: severity
  metadata.log_source: resource.type
  metadata.logged_time: {from: receiveTimestamp, type: epoch_ms}
  metadata.product.name: {value: Cloud Logging}
  metadata.product.vendor_name: {value: Google}
  metadata.profiles: {value: [cloud, host, security_control]}

sigma:
  within: data
  serves:
    - product: gcp
      service: gcp.audit
      where: {api.operation: "*"}
      fields:
        gcp.audit.method_name: $api.operation
        gcp.audit.service_name: $api.service.name
        gcp.audit.resource_name: $resource_name
        data.protoPayload.methodName: $api.operation
        data.protoPayload.serviceName: $api.service.name
        data.protoPayload.resource.type: resource.type
        data.protoPayload.logName: {from: logName, after_last: /, decode: percent}
    - product: gcp
      service: google_workspace.admin
      where: {api.service.name: admin.googleapis.com}
      fields:
        eventService: $api.service.name
        eventName: protoPayload.metadata.event.eventName
        setting_name: {from: $admin_event, pair: setting_name}
        new_value: {from: $admin_event, pair: new_value}
    - {product: gcp, service: google_workspace.login, where: {api.service.name: login.googleapis.com}}
  found_in:
    - fields: [protopayload_auditlog.methodName, protopayload_auditlog.serviceName,
               protopayload_auditlog.resourceName, protopayload_auditlog.authenticationInfo.principalEmail,
               protopayload_auditlog.authenticationInfo.principalSubject,
               protopayload_auditlog.requestMetadata.callerIp, protopayload_auditlog.status.code,
               protopayload_auditlog.status.message, protopayload_auditlog.requestMetadata.callerSuppliedUserAgent]
      when: {protopayload_auditlog: "*"}
    - {fields: protoPayload.serviceName, when: {$api.service.name: "*"}, unless: {protopayload_auditlog: "*"}}
    - {fields: resource.labels.project_id, when: {logName: projects/*}}
    - fields: [protoPayload.requestMetadata.callerIp, protoPayload.requestMetadata.callerSuppliedUserAgent]
      when: {$api.operation: "*"}
    - {fields: [httpRequest.remoteIp, httpRequest.userAgent, jsonPayload.statusDetails], when: {$class_uid: 4002}}
    - fields: [jsonPayload.connection.src_ip, jsonPayload.disposition, jsonPayload.rule_details.reference]
      when: {$class_uid: 4001}
    - {fields: jsonPayload.enforcedSecurityPolicy.name, when: {$class_uid: 4002}}
    - {fields: jsonPayload.sourceIP, when: {$class_uid: 4003}}
