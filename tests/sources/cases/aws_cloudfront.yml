every_row:
  class_uid: 4002
  class_name: HTTP Activity
  category_uid: 4
  severity_id: 1
  cloud.provider: AWS
  metadata.product.name: CloudFront
  metadata.product.vendor_name: AWS
  metadata.profiles: [cloud]
  metadata.version: 1.8.0

parts:
  - &get
    ts: 2026-03-01T10:00:00Z
    activity_id: 3
    activity_name: Get
    type_uid: 400203
    http_request.http_method: GET

cases:
  every_field_with_urls_as_logged:
    input: |
      #Version: 1.0
      #Fields: date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol cs-bytes time-taken x-forwarded-for ssl-protocol ssl-cipher x-edge-response-result-type cs-protocol-version fle-status fle-encrypted-fields c-port time-to-first-byte x-edge-detailed-result-type sc-content-type sc-content-len sc-range-start sc-range-end
      2026-03-01	23:59:59	DUB2-C1	2000	2001:0db8::0007	POST	d1.cloudfront.net	/a%2520b	206	https://shop.example/?x=%2520	Mozilla/5.0%20(X11;%20Linux)	q=%253C	id=7	Miss	Rq1==	shop.example	https	100	0.250	192.0.2.1,\x20192.0.2.2	TLSv1.3	TLS_AES_128_GCM_SHA256	Miss	HTTP/2.0	Processed	2	50001	0.125	OriginShieldHit	text/html;%20charset=utf-8	1500	0	1499
    rows: &standard
      - ts: 2026-03-01T23:59:59Z
        duration: 250
        activity_id: 6
        activity_name: Post
        type_uid: 400206
        status_id: 1
        status: Success
        status_code: Miss
        status_detail: OriginShieldHit
        src_endpoint.ip: 2001:db8::7
        src_endpoint.port: 50001
        dst_endpoint.hostname: d1.cloudfront.net
        http_request.uid: Rq1==
        http_request.http_method: POST
        http_request.version: HTTP/2.0
        http_request.url.scheme: https
        http_request.url.hostname: shop.example
        http_request.url.path: /a%2520b
        http_request.url.query_string: q=%253C
        http_request.user_agent: Mozilla/5.0 (X11; Linux)
        http_request.referrer: https://shop.example/?x=%2520
        http_request.x_forwarded_for: [192.0.2.1, 192.0.2.2]
        http_request.http_headers: [{name: Cookie, value: id=7}]
        http_response.code: 206
        http_response.content_type: text/html; charset=utf-8
        http_response.latency: 125
        tls.version: TLSv1.3
        tls.cipher: TLS_AES_128_GCM_SHA256
        traffic.bytes: 2100
        traffic.bytes_in: 2000
        traffic.bytes_out: 100
        cloud.zone: DUB2-C1
        metadata.uid: Rq1==
        unmapped:
          {x-edge-response-result-type: Miss, fle-status: Processed, fle-encrypted-fields: "2",
           sc-content-len: "1500", sc-range-start: "0", sc-range-end: "1499"}

  without_comment_lines:
    input: |
      2026-03-01	23:59:59	DUB2-C1	2000	2001:0db8::0007	POST	d1.cloudfront.net	/a%2520b	206	https://shop.example/?x=%2520	Mozilla/5.0%20(X11;%20Linux)	q=%253C	id=7	Miss	Rq1==	shop.example	https	100	0.250	192.0.2.1,\x20192.0.2.2	TLSv1.3	TLS_AES_128_GCM_SHA256	Miss	HTTP/2.0	Processed	2	50001	0.125	OriginShieldHit	text/html;%20charset=utf-8	1500	0	1499
    rows: *standard

  agent_encoded_once_or_twice:
    input: |
      #Fields: date time cs-method cs(User-Agent)
      2026-03-01	10:00:00	GET	Mozilla/5.0%20(X11)%20a+b
      2026-03-01	10:00:01	GET	Mozilla/5.0%2520(X11)%2520a+b
    rows:
      - {<<: *get, http_request.user_agent: Mozilla/5.0 (X11) a+b}
      - <<: *get
        ts: 2026-03-01T10:00:01Z
        http_request.user_agent: Mozilla/5.0 (X11) a+b
        unmapped: {cs(User-Agent): Mozilla/5.0%2520(X11)%2520a+b}

  viewer_left_and_forged_forwarded_for:
    input: |
      #Fields: date time cs-method sc-status x-forwarded-for
      2026-03-01	10:00:00	GET	000	unknown,%20192.0.2.1
    rows:
      - <<: *get
        http_request.x_forwarded_for: [192.0.2.1]
        unmapped: {sc-status: "000", x-forwarded-for: "unknown,%20192.0.2.1"}

  chosen_fields_of_version_2:
    input: |
      #Version: 1.0
      #Fields: timestamp(ms) DistributionId cs-method sc-status c-ip c-country asn origin-fbl connection-id
      1772359200123	E1	GET	403	192.0.2.7	IE	64500	0.020	c1
    rows:
      - <<: *get
        ts: 2026-03-01T10:00:00.123Z
        status_id: 2
        status: Failure
        src_endpoint.ip: 192.0.2.7
        src_endpoint.location.country: IE
        src_endpoint.autonomous_system.number: 64500
        dst_endpoint.uid: E1
        http_response.code: 403
        connection_info.uid: c1
        connection_info.direction_id: 0
        unmapped: {origin-fbl: "0.020"}
