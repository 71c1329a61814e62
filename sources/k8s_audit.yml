name: k8s_audit
description: Kubernetes API server audit events, from a log file or a webhook
extends: _ocsf
format:
  type: json
  records: items
recognise:
  - when: {auditID: "*", stage: "*", verb: "*"}

fields:
  crud:
    from: verb
    # A request that is not for a resource has its HTTP method as the verb.
    lookup: {create: 1, post: 1, get: 2, head: 2, list: 2, watch: 2, update: 3, put: 3, patch: 3, delete: 4,
             deletecollection: 4}
  # Proxies and the client add to the front of the list. Only the last address is the API server's own word.
  peer: {from: sourceIPs, at: -1}
  resource_type: [{join: [objectRef.resource, objectRef.subresource], with: /}, objectRef.resource]
  caller: [user.username, user.uid]

columns:
  ts: {first: [requestReceivedTimestamp, stageTimestamp, timestamp], type: timestamp}
  end_time: {from: stageTimestamp, type: epoch_ms}
  class_uid: {first: [{value: 6003, when: {verb: "*", $peer: "*"}}, {value: 0}], type: int}
  activity_id: {first: [{from: $crud, when: {$class_uid: 6003}}, {value: 99}], type: int}
  activity_name: [{from: $activity_id, lookup: {1: Create, 2: Read, 3: Update, 4: Delete}}, verb]
  status_id: {from: responseStatus.code, lookup: {1*: 1, 2*: 1, 3*: 1, 4*: 2, 5*: 2}, type: int}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  action_id: {from: annotations.authorization.k8s.io/decision, lookup: {allow: 1, forbid: 2}, type: int}
  action: {from: $action_id, lookup: {1: Allowed, 2: Denied}}
  status_detail: {from: annotations.authorization.k8s.io/reason, absent: [""]}

  api.operation: verb
  api.version: {from: objectRef.apiVersion, when: {verb: "*"}}
  api.group.name: {from: objectRef.apiGroup, when: {verb: "*"}}
  api.request.uid: {from: auditID, when: {verb: "*"}}
  api.request.data: {from: requestObject, type: json, when: {$api.request.uid: "*"}}
  api.response.code: {from: responseStatus.code, type: int, when: {verb: "*"}}
  api.response.error: {from: responseStatus.reason, when: {verb: "*"}}
  api.response.error_message: {from: responseStatus.message, when: {verb: "*"}}
  api.response.data: {from: responseObject, type: json, when: {verb: "*"}}

  # A request that failed to authenticate has no user.
  actor.user.name: [user.username, {value: "system:anonymous", unless: {$caller: "*"}}]
  actor.user.uid: user.uid
  actor.user.groups: {each: user.groups, columns: {name: .}}
  actor.session.credential_uid: {from: user.extra.accessKeyId, at: 0}

  src_endpoint.ip: {from: $peer, type: ip, when: {$class_uid: 6003}}
  src_endpoint.name: {from: $peer, when: {$class_uid: 6003}, unless: {$src_endpoint.ip: "*"}}
  http_request.x_forwarded_for: {each: sourceIPs, type: ip, when: {$class_uid: 6003}}
  http_request.user_agent: {from: userAgent, when: {$class_uid: 6003}}
  http_request.url.path: {from: requestURI, part: url.path, when: {$class_uid: 6003}}
  http_request.url.query_string: {from: requestURI, part: url.query, when: {$http_request.url.path: "*"}}
  resources:
    when: {$class_uid: 6003}
    items:
      # A request on a whole collection names no object.
      - name: [objectRef.name, {value: "*"}]
        type: $resource_type
        namespace: {from: objectRef.namespace, optional: true}
        uid: {from: objectRef.uid, optional: true}

  # Each stage of a request has the same auditID, and a client can choose it with the Audit-ID header.
  metadata.uid: {join: [auditID, stage, requestReceivedTimestamp], with: /}
  metadata.event_code: stage
  metadata.log_level: level
  metadata.log_version: apiVersion
  metadata.product.name: {value: Kubernetes}
  metadata.product.vendor_name: {value: CNCF}
  metadata.profiles: {value: [cloud, host, security_control]}
  cloud.provider: {value: Kubernetes}

sigma:
  serves:
    - {product: kubernetes, service: audit}
    - {product: kubernetes, category: application, service: audit}
  fields:
    apiGroup: objectRef.apiGroup
    hostPath: requestObject.spec.volumes.hostPath
    capabilities: requestObject.spec.containers.securityContext.capabilities
  found_in:
    - {fields: user.username, when: {$actor.user.groups: "*"}}
