every_row:
  category_uid: 4
  severity_id: 1
  cloud.provider: AWS
  metadata.product.name: Elastic Load Balancing
  metadata.product.vendor_name: AWS
  metadata.profiles: [cloud, load_balancer]
  metadata.version: 1.8.0

parts:
  - &connection
    ts: 2026-03-01T10:00:00.123456Z
    src_endpoint.ip: 192.0.2.7
    src_endpoint.port: 50001
    traffic.bytes_out: 100
    traffic.bytes_in: 2000
    traffic.bytes: 2100
  - &http {<<: *connection, class_uid: 4002, class_name: HTTP Activity}
  - &traffic
    {<<: *connection, class_uid: 4001, class_name: Network Activity, activity_id: 6, activity_name: Traffic,
     type_uid: 400106}
  - &get
    <<: *http
    activity_id: 3
    activity_name: Get
    type_uid: 400203
    http_request.http_method: GET
  - &root_url
    http_request.version: HTTP/1.1
    http_request.url.url_string: http://shop.example:80/
    http_request.url.scheme: http
    http_request.url.hostname: shop.example
    http_request.url.port: 80
    http_request.url.path: /
  - &alb {load_balancer.name: app/shop/1a, metadata.product.feature.name: Application Load Balancer}
  - &nlb
    {load_balancer.name: net/shop/1a, metadata.product.feature.name: Network Load Balancer,
     metadata.log_version: "2.0", app_protocol_name: tls, dst_endpoint.ip: 10.0.0.9, dst_endpoint.port: 443}
  - &classic
    {load_balancer.name: shop, metadata.product.feature.name: Classic Load Balancer,
     dst_endpoint.ip: 10.0.0.9, dst_endpoint.port: 8080}
  - &refused {<<: *alb, app_protocol_name: http, status_id: 2, status: Failure, http_response.code: 400}

cases:
  application_with_every_field_and_more:
    input: |
      h2 2026-03-01T10:00:00.123456Z app/shop/1a 192.0.2.7:50001 10.0.0.9:8080 0.001 0.020 0.003 200 201 100 2000 "GET https://shop.example:443/a%2Fb?q=1&r=%20 HTTP/2.0" "curl/8.9 (x; y)" TLS_AES_128_GCM_SHA256 TLSv1.3 arn:aws:elasticloadbalancing:eu-west-1:111122223333:targetgroup/web/2b "Root=1-aa-bb" "shop.example" "arn:aws:acm:eu-west-1:111122223333:certificate/c1" 7 2026-03-01T10:00:00.099000Z "waf,forward" "https://shop.example:443/b" "LambdaUnhandled" "10.0.0.9:8080 10.0.0.10:8080" "201 502" "Ambiguous" "DuplicateContentLength" TID_1 "m.example" "/b" "TransformSuccess" 10.0.0.2 "t1" "b1" "new field" newer
    rows:
      - <<: [*get, *alb]
        start_time: 2026-03-01T10:00:00.099Z
        duration: 24
        status_id: 1
        status: Success
        app_protocol_name: h2
        dst_endpoint.ip: 10.0.0.9
        dst_endpoint.port: 8080
        dst_endpoint.pool.uid: arn:aws:elasticloadbalancing:eu-west-1:111122223333:targetgroup/web/2b
        http_request.uid: Root=1-aa-bb
        http_request.version: HTTP/2.0
        http_request.url.url_string: https://shop.example:443/a%2Fb?q=1&r=%20
        http_request.url.scheme: https
        http_request.url.hostname: shop.example
        http_request.url.port: 443
        http_request.url.path: /a%2Fb
        http_request.url.query_string: q=1&r=%20
        http_request.user_agent: curl/8.9 (x; y)
        http_response.code: 200
        http_response.latency: 20
        tls.version: TLSv1.3
        tls.cipher: TLS_AES_128_GCM_SHA256
        tls.sni: shop.example
        connection_info.uid: TID_1
        connection_info.direction_id: 0
        load_balancer.ip: 10.0.0.2
        load_balancer.code: 201
        load_balancer.message: waf,forward
        load_balancer.error_message: LambdaUnhandled
        load_balancer.classification: Ambiguous
        load_balancer.status_detail: DuplicateContentLength
        cloud.region: eu-west-1
        cloud.account.uid: "111122223333"
        load_balancer.metrics:
          - {name: request_processing_time, value: "0.001"}
          - {name: target_processing_time, value: "0.020"}
          - {name: response_processing_time, value: "0.003"}
        unmapped:
          chosen_cert_arn: arn:aws:acm:eu-west-1:111122223333:certificate/c1
          matched_rule_priority: "7"
          redirect_url: https://shop.example:443/b
          target_list: 10.0.0.9:8080 10.0.0.10:8080
          target_status_code_list: 201 502
          transformed_host: m.example
          transformed_uri: /b
          request_transform_status: TransformSuccess
          target_error_code: t1
          elb_error_code: b1
          field_37: new field
          field_38: newer

  no_target_and_no_timings:
    input: |
      http 2026-03-01T10:00:00.123456Z app/shop/1a 192.0.2.7:50001 - -1 -1 -1 400 - 100 2000 "GET http://shop.example:80/ HTTP/1.1" "-" - - - "-" "-" "-" - - "-" "-" "-" "-" "-" "-" "-"
    rows:
      - {<<: [*get, *root_url, *refused]}

  escaped_quotes:
    input: |
      http 2026-03-01T10:00:00.123456Z app/shop/1a 192.0.2.7:50001 - -1 -1 -1 400 - 100 2000 "GET http://shop.example:80/ HTTP/1.1" "say \"hi\" \x22there\x22 \\" - - - "Root=1"
    rows:
      - <<: [*get, *root_url, *refused]
        http_request.user_agent: say "hi" "there" \
        http_request.uid: Root=1
        unmapped: {user_agent: 'say \"hi\" \x22there\x22 \\'}

  ipv6_with_and_without_brackets:
    input: |
      http 2026-03-01T10:00:00.123456Z app/shop/1a 2001:db8:0:0:0:0:0:7:50001 [2001:db8::9]:8080 -1 -1 -1 400 - 100 2000 "GET http://[2001:db8::1]:80/ HTTP/1.1" "-" - - - "-"
    rows:
      - <<: [*get, *root_url, *refused]
        src_endpoint.ip: 2001:db8::7
        dst_endpoint.ip: 2001:db8::9
        dst_endpoint.port: 8080
        http_request.url.url_string: http://[2001:db8::1]:80/
        http_request.url.hostname: 2001:db8::1

  unusual_and_unreadable_requests:
    input: |
      http 2026-03-01T10:00:00.123456Z app/shop/1a 192.0.2.7:50001 - -1 -1 -1 400 - 100 2000 "PROPFIND http://shop.example:80/ HTTP/1.1" "-" - - - "-"
      http 2026-03-01T10:00:01Z app/shop/1a 192.0.2.7:50001 - -1 -1 -1 400 - 100 2000 "- - - " "-" - - - "-"
      http 2026-03-01T10:00:02Z app/shop/1a 192.0.2.7:50001 - -1 -1 -1 400 - 100 2000 "- http://shop.example:80- -" "-" - - - "-"
    rows:
      - {<<: [*http, *root_url, *refused], activity_id: 99, activity_name: PROPFIND, type_uid: 400299}
      - &unreadable
        {<<: [*http, *refused], ts: 2026-03-01T10:00:01Z, activity_id: 0, activity_name: Unknown, type_uid: 400200}
      - <<: *unreadable
        ts: 2026-03-01T10:00:02Z
        http_request.url.url_string: http://shop.example:80-
        http_request.url.scheme: http
        http_request.url.hostname: shop.example

  client_that_is_no_address:
    input: |
      http 2026-03-01T10:00:00.123456Z app/shop/1a 192.0.2.7.1:50001 - -1 -1 -1 400 - 100 2000 "GET http://shop.example:80/ HTTP/1.1" "-" - - - "-"
    rows:
      - <<: [*get, *root_url, *refused]
        src_endpoint.ip: null
        src_endpoint.port: null
        unmapped: {client: "192.0.2.7.1:50001"}

  network:
    input: |
      tls 2.0 2026-03-01T10:00:00 net/shop/1a 3c 192.0.2.7:50001 10.0.0.9:443 5000 12 100 2000 0 arn:aws:acm:eu-west-1:111122223333:certificate/c1 - ECDHE-RSA-AES128-SHA tlsv12 x25519 shop.example h2 http/1.1 "h2","http/1.1" 2026-03-01T09:59:55
      tls 2.0 2026-03-01T10:00:01 net/shop/1a 3c 192.0.2.7:50001 10.0.0.9:443 9 - 100 2000 48 - - - - - shop.example - - - -
    rows:
      - <<: [*traffic, *nlb]
        ts: 2026-03-01T10:00:00Z
        start_time: 2026-03-01T09:59:55Z
        duration: 5000
        tls.version: TLSv1.2
        tls.cipher: ECDHE-RSA-AES128-SHA
        tls.sni: shop.example
        tls.handshake_dur: 12
        tls.alert: 0
        cloud.region: eu-west-1
        cloud.account.uid: "111122223333"
        unmapped:
          listener: 3c
          chosen_cert_arn: arn:aws:acm:eu-west-1:111122223333:certificate/c1
          tls_protocol_version: tlsv12
          tls_keyexchange: x25519
          alpn_fe_protocol: h2
          alpn_be_protocol: http/1.1
          alpn_client_preference_list: '"h2","http/1.1"'
      - <<: [*traffic, *nlb]
        ts: 2026-03-01T10:00:01Z
        duration: 9
        unmapped: {listener: 3c, incoming_tls_alert: "48", domain_name: shop.example}

  classic_http:
    input: |
      2026-03-01T10:00:00.123456Z shop 192.0.2.7:50001 10.0.0.9:8080 0.000073 0.020648 0.000057 302 302 100 2000 "GET http://shop.example:80/ HTTP/1.1" "curl/8.9" - -
    rows:
      - <<: [*get, *root_url, *classic]
        duration: 21
        status_id: 1
        status: Success
        http_request.user_agent: curl/8.9
        http_response.code: 302
        http_response.latency: 21
        load_balancer.code: 302
        load_balancer.metrics:
          - {name: request_processing_time, value: "0.000073"}
          - {name: target_processing_time, value: "0.020648"}
          - {name: response_processing_time, value: "0.000057"}

  classic_tcp_and_ssl:
    input: |
      2026-03-01T10:00:00.123456Z shop 192.0.2.7:50001 10.0.0.9:8080 0.001069 0.000028 0.000041 - - 100 2000 "- - - " "-" - -
      2026-03-01T10:00:01Z shop 192.0.2.7:50001 10.0.0.9:8080 -1 -1 -1 - - 100 2000 "- - - " "-" AES128-SHA TLSv1.2
    rows:
      - <<: [*traffic, *classic]
        load_balancer.metrics:
          - {name: request_processing_time, value: "0.001069"}
          - {name: target_processing_time, value: "0.000028"}
          - {name: response_processing_time, value: "0.000041"}
      - {<<: [*traffic, *classic], ts: 2026-03-01T10:00:01Z, tls.version: TLSv1.2, tls.cipher: AES128-SHA}
