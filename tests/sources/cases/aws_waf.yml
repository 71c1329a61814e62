every_row:
  class_uid: 4002
  class_name: HTTP Activity
  category_uid: 4
  severity_id: 1
  cloud.provider: AWS
  metadata.product.name: WAF
  metadata.product.vendor_name: AWS
  metadata.profiles: [cloud, security_control]
  metadata.version: 1.8.0

parts:
  - &get
    ts: 2026-03-01T10:00:00.123Z
    activity_id: 3
    activity_name: Get
    type_uid: 400203
    http_request.http_method: GET
    http_request.url.path: /
  - &denied {action_id: 2, action: Denied}

cases:
  blocked_with_every_field:
    input: |
      {"timestamp": 1772359200123, "formatVersion": 1,
       "webaclId": "arn:aws:wafv2:eu-west-1:111122223333:regional/webacl/shop/1a",
       "terminatingRuleId": "no-sqli", "terminatingRuleType": "REGULAR", "action": "BLOCK",
       "terminatingRuleMatchDetails": [{"conditionType": "SQL_INJECTION", "sensitivityLevel": "HIGH",
         "location": "ALL_QUERY_ARGS", "matchedData": ["1", "OR"]}],
       "httpSourceName": "ALB", "httpSourceId": "111122223333-app/shop/2b",
       "ruleGroupList": [{"ruleGroupId": "g1", "terminatingRule": null}], "responseCodeSent": 418,
       "httpRequest": {"clientIp": "2001:db8:0::7", "country": "IE", "uri": "/", "args": "id=1%20OR%201",
         "httpVersion": "HTTP/1.1", "httpMethod": "GET", "requestId": "1-aa-bb", "fragment": "top",
         "scheme": "https", "host": "shop.example",
         "headers": [{"name": "Host", "value": "shop.example"}, {"name": "User-Agent", "value": "curl/8.9"}]},
       "labels": [{"name": "shop:sqli"}, {"name": "shop:bot"}], "oversizeFields": ["REQUEST_BODY"],
       "requestBodySize": 9000, "requestBodySizeInspectedByWAF": 8192, "clientAsn": 64500,
       "ja3Fingerprint": "0123456789abcdef0123456789abcdef", "ja4Fingerprint": "t13d1516h2_0123456789ab_ba9876543210"}
    rows:
      - <<: [*get, *denied]
        disposition_id: 2
        disposition: Blocked
        status_detail: BLOCK
        firewall_rule.uid: no-sqli
        firewall_rule.type: REGULAR
        policy.uid: arn:aws:wafv2:eu-west-1:111122223333:regional/webacl/shop/1a
        policy.name: shop
        src_endpoint.ip: 2001:db8::7
        src_endpoint.location.country: IE
        src_endpoint.autonomous_system.number: 64500
        dst_endpoint.uid: 111122223333-app/shop/2b
        dst_endpoint.svc_name: ALB
        http_request.uid: 1-aa-bb
        http_request.version: HTTP/1.1
        http_request.url.scheme: https
        http_request.url.hostname: shop.example
        http_request.url.query_string: id=1%20OR%201
        http_request.user_agent: curl/8.9
        http_request.body_length: 9000
        http_request.http_headers: [{name: Host, value: shop.example}, {name: User-Agent, value: curl/8.9}]
        http_response.code: 418
        cloud.region: eu-west-1
        cloud.account.uid: "111122223333"
        src_endpoint.fingerprints: [{value: 0123456789abcdef0123456789abcdef, algorithm_id: 99, algorithm: JA3}]
        ja4_fingerprint_list: [{value: t13d1516h2_0123456789ab_ba9876543210, type_id: 1, type: JA4}]
        metadata.labels: ["shop:sqli", "shop:bot"]
        metadata.log_version: "1"
        unmapped:
          terminatingRuleMatchDetails:
            - {conditionType: SQL_INJECTION, sensitivityLevel: HIGH, location: ALL_QUERY_ARGS, matchedData: ["1", OR]}
          ruleGroupList: [{ruleGroupId: g1, terminatingRule: null}]
          httpRequest: {fragment: top}
          oversizeFields: [REQUEST_BODY]
          requestBodySizeInspectedByWAF: 8192

  headers_in_any_letter_case:
    input: |
      {"timestamp": 1772359200123, "action": "ALLOW", "httpRequest": {"httpMethod": "GET", "uri": "/", "args": "", "headers": [{"name": "hOsT", "value": "shop.example:8443"}, {"name": "USER-AGENT", "value": "first"}, {"name": "user-agent", "value": "second"}, {"name": "referer", "value": "https://a.example/"}, {"name": "X-Forwarded-For", "value": "192.0.2.1, unknown,192.0.2.2"}]}}
    rows:
      - <<: *get
        action_id: 1
        action: Allowed
        disposition_id: 1
        disposition: Allowed
        status_detail: ALLOW
        http_request.url.hostname: shop.example
        http_request.url.port: 8443
        http_request.user_agent: first
        http_request.referrer: https://a.example/
        http_request.x_forwarded_for: [192.0.2.1, 192.0.2.2]
        http_request.http_headers:
          - {name: hOsT, value: "shop.example:8443"}
          - {name: USER-AGENT, value: first}
          - {name: user-agent, value: second}
          - {name: referer, value: "https://a.example/"}
          - {name: X-Forwarded-For, value: "192.0.2.1, unknown,192.0.2.2"}

  captcha_and_challenge:
    input: |
      {"timestamp": 1772359200123, "action": "CAPTCHA", "httpRequest": {"httpMethod": "GET", "uri": "/"}, "captchaResponse": {"responseCode": 405, "failureReason": "TOKEN_MISSING"}}
      {"timestamp": 1772359201000, "action": "CHALLENGE", "httpRequest": {"httpMethod": "GET", "uri": "/"}, "challengeResponse": {"responseCode": 202}}
    rows:
      - <<: [*get, *denied]
        disposition_id: 22
        disposition: Captcha
        status_detail: CAPTCHA
        http_response.code: 405
        unmapped: {captchaResponse: {failureReason: TOKEN_MISSING}}
      - <<: [*get, *denied]
        ts: 2026-03-01T10:00:01Z
        disposition_id: 23
        disposition: Challenge
        status_detail: CHALLENGE
        http_response.code: 202

  odd_fields:
    input: |
      {"timestamp": "1772359200123", "responseCodeSent": "403", "terminatingRuleId": ["a"], "httpRequest": {"httpMethod": "TRACK", "uri": "/", "clientIp": "null", "country": "-", "headers": "REDACTED"}}
    rows:
      - <<: *get
        activity_id: 99
        activity_name: TRACK
        type_uid: 400299
        http_request.http_method: null
        http_response.code: 403
        unmapped: {terminatingRuleId: [a], httpRequest: {clientIp: "null", headers: REDACTED}}
