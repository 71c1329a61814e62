name: zeek_http
description: Zeek's http.log
extends: [_zeek_flow, _http, _sigma_webserver, _sigma_proxy]

fields:
  log: {value: http}
  method: method
  url: [$http_request.url.path, $http_request.url.url_string]

columns:
  status_id: {from: $http_response.code, lookup: {1*: 1, 2*: 1, 3*: 1, 4*: 2, 5*: 2}, type: int}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  actor.user.name: username

  http_request.url.path: {from: uri, part: url.path, when: {uri: /*}}
  http_request.url.query_string: {from: uri, part: url.query, when: {uri: /*}}
  # What a proxy is asked for.
  http_request.url.url_string: {from: uri, unless: {uri: /*}}
  http_request.url.hostname: {from: host, part: endpoint.host, when: {$url: "*"}}
  http_request.url.port: {from: host, part: endpoint.port, type: port, when: {$url: "*"}}
  http_request.version: version
  http_request.user_agent: user_agent
  http_request.referrer: referrer
  http_request.body_length: {from: request_body_len, type: int}

  http_response.code: {from: status_code, type: int}
  http_response.message: {from: status_msg, when: {$http_response.code: "*"}}
  http_response.body_length: {from: response_body_len, type: int, when: {$http_response.code: "*"}}
  # Told from the bytes, not from the header.
  http_response.content_type: {from: resp_mime_types, at: 0, when: {$http_response.code: "*"}}

  metadata.sequence: {from: trans_depth, type: int}
  metadata.profiles: {value: [host]}

sigma:
  serves: {product: zeek, service: http, fields: {c-uri: uri, c-useragent: user_agent}}
  found_in:
    - {fields: method, unless: {$activity_id: 0}}
