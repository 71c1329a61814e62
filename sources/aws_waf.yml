name: aws_waf
description: AWS WAF web ACL traffic logs
extends: _sigma_webserver
format:
  type: json
recognise:
  - when: {webaclId: "*", terminatingRuleId: "*", action: "*"}
  - when: {webaclId: "*", httpRequest.clientIp: "*"}

fields:
  host: [{from: httpRequest.host, absent: [""]}, {from: httpRequest.headers, pair: host}]
  country: {from: httpRequest.country, absent: ["-"]}
  acl_path: {from: webaclId, after: /webacl/}

columns:
  ts: {from: timestamp, type: timestamp}
  time: {from: timestamp, type: epoch_ms}
  class_uid: {value: 4002, type: int}
  class_name: {value: HTTP Activity}
  category_uid: {value: 4, type: int}
  activity_id:
    from: httpRequest.httpMethod
    lookup: {CONNECT: 1, DELETE: 2, GET: 3, HEAD: 4, OPTIONS: 5, POST: 6, PUT: 7, TRACE: 8, PATCH: 9, "*": 99}
    default: 0
    type: int
  activity_name:
    - from: httpRequest.httpMethod
      lookup: {CONNECT: Connect, DELETE: Delete, GET: Get, HEAD: Head, OPTIONS: Options,
               POST: Post, PUT: Put, TRACE: Trace, PATCH: Patch}
    - httpRequest.httpMethod
    - {value: Unknown}
  type_uid: {sum: {$class_uid: 100, $activity_id: 1}, type: long}
  severity_id: {value: 1, type: int}
  # CAPTCHA and CHALLENGE are logged as the action only when they stopped the request.
  action_id: {from: action, lookup: {ALLOW: 1, BLOCK: 2, CAPTCHA: 2, CHALLENGE: 2, COUNT: 3}, type: int}
  action: {from: $action_id, lookup: {1: Allowed, 2: Denied, 3: Observed}}
  disposition_id:
    {from: action, lookup: {ALLOW: 1, BLOCK: 2, COUNT: 20, CAPTCHA: 22, CHALLENGE: 23}, type: int}
  disposition:
    {from: $disposition_id, lookup: {1: Allowed, 2: Blocked, 20: Count, 22: Captcha, 23: Challenge}}
  status_detail: action

  firewall_rule.uid: terminatingRuleId
  firewall_rule.type: {from: terminatingRuleType, when: {$firewall_rule.uid: "*"}}
  policy.uid: webaclId
  policy.name: {from: $acl_path, before: /}

  src_endpoint.ip: {from: httpRequest.clientIp, type: ip}
  src_endpoint.location.country: {from: $country, when: {$src_endpoint.ip: "*"}}
  src_endpoint.autonomous_system.number:
    {first: [clientAsn, httpRequest.clientAsn], type: int, when: {$src_endpoint.ip: "*"}}
  # Not tls.ja3_hash: OCSF's tls requires a version, which WAF does not log.
  src_endpoint.fingerprints:
    items:
      - {value: ja3Fingerprint, algorithm_id: {value: 99, type: int}, algorithm: {value: JA3}}
    when: {$src_endpoint.ip: "*"}
  dst_endpoint.uid: {from: httpSourceId, absent: ["-"]}
  dst_endpoint.svc_name: {from: httpSourceName, absent: ["-"]}

  http_request.uid: httpRequest.requestId
  http_request.http_method: {from: httpRequest.httpMethod, unless: {$activity_id: 99}}
  http_request.version: httpRequest.httpVersion
  http_request.url.scheme: {from: httpRequest.scheme, when: {$http_request.url.path: "*"}}
  http_request.url.hostname: {from: $host, part: endpoint.host, when: {$http_request.url.path: "*"}}
  http_request.url.port: {from: $host, part: endpoint.port, type: port, when: {$http_request.url.path: "*"}}
  http_request.url.path: httpRequest.uri
  http_request.url.query_string: {from: httpRequest.args, absent: [""], when: {$http_request.url.path: "*"}}
  http_request.user_agent: {from: httpRequest.headers, pair: user-agent}
  http_request.referrer: {from: httpRequest.headers, pair: referer}
  http_request.x_forwarded_for: {from: httpRequest.headers, pair: x-forwarded-for, type: ip, split: ","}
  http_request.body_length: {from: requestBodySize, type: int}
  http_request.http_headers:
    each: httpRequest.headers
    columns: {name: name, value: value}
  http_response.code:
    type: int
    first:
      - responseCodeSent
      - {from: captchaResponse.responseCode, when: {action: CAPTCHA}}
      - {from: challengeResponse.responseCode, when: {action: CHALLENGE}}
  ja4_fingerprint_list:
    items:
      - {value: ja4Fingerprint, type_id: {value: 1, type: int}, type: {value: JA4}}

  cloud.provider: {value: AWS}
  cloud.region: {from: webaclId, part: arn.region}
  cloud.account.uid: {from: webaclId, part: arn.account}

  metadata.labels: {each: labels, item: name}
  metadata.log_version: formatVersion
  metadata.product.name: {value: WAF}
  metadata.product.vendor_name: {value: AWS}
  metadata.profiles: {value: [cloud, security_control]}
  metadata.version: {value: 1.8.0}
