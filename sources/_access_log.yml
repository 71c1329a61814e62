name: _access_log
description: A web server's access log in the Common or the Combined Log Format
extends: [_http, _sigma_webserver]
format:
  type: regex
  absent: "-"
  grok:
    # A user's name may have spaces, but not the bare quote that follows the time.
    REQUEST: >-
      %{DATA:remote_user} \[%{HTTPDATE:time_local}\] "%{INQUOTES:request}" %{NOTSPACE:status}
      %{NOTSPACE:body_bytes_sent}(?: "%{INQUOTES:http_referer}" "%{INQUOTES:http_user_agent}"(?:
      "(?P<http_x_forwarded_for>-|(?:(?:\d+\.){3}|[[:xdigit:]]*:)[[:xdigit:].:, ]+)")?)?
  patterns:
    - '^(?:%{NOTSPACE:vhost} )??%{NOTSPACE:remote_addr} - %{REQUEST}'
    - '^%{NOTSPACE:remote_addr} %{NOTSPACE:ident} %{REQUEST}'

fields:
  # What is no request line, such as a TLS handshake sent to a plain port, stays in `unmapped`.
  is_request: {from: request, match: '^[A-Za-z_-]+ \S'}
  request_line: {from: request, when: {$is_request: "*"}}
  method: {from: $request_line, part: request.method}
  url: {from: $request_line, part: request.url, decode: backslash}
  user: {from: remote_user, absent: ['""']}

columns:
  ts: {first: [time_local, time_iso8601], type: timestamp, format: ["%d/%b/%Y:%H:%M:%S %z", iso]}
  status_id: {from: status, lookup: {1*: 1, 2*: 1, 3*: 1, 4*: 2, 5*: 2}, type: int}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}

  src_endpoint.ip: {from: remote_addr, type: ip}
  src_endpoint.hostname: {from: remote_addr, unless: {$src_endpoint.ip: "*"}}
  dst_endpoint.hostname: {from: vhost, part: endpoint.host}
  dst_endpoint.port: {from: vhost, part: endpoint.port, type: port}
  actor.user.name: {from: $user, decode: backslash}

  http_request.version: {from: $request_line, part: request.version}
  http_request.url.url_string: $url
  http_request.url.scheme: {from: $url, part: url.scheme}
  http_request.url.hostname: {from: $url, part: url.hostname}
  http_request.url.port: {from: $url, part: url.port, type: port}
  http_request.url.path: {from: $url, part: url.path}
  http_request.url.query_string: {from: $url, part: url.query}
  http_request.referrer: {from: http_referer, decode: backslash}
  http_request.user_agent: {from: http_user_agent, decode: backslash}
  http_request.x_forwarded_for: {from: http_x_forwarded_for, type: ip, split: ","}
  http_response.code: {from: status, type: int}
  http_response.body_length: {from: body_bytes_sent, type: int, when: {$http_response.code: "*"}}

  metadata.profiles: {value: [host]}
