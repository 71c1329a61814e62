name: _sigma_proxy
description: Serves Sigma's category proxy from the columns of HTTP Activity

sigma:
  serves:
    - category: proxy
      where: {$class_uid: 4002}
      lacks: "*"
      fields:
        src_ip: $src_endpoint.ip
        dst_ip: $dst_endpoint.ip
        c-ip: $src_endpoint.ip
        cs-method: [$http_request.http_method, {from: $activity_name, when: {$activity_id: 99}}]
        cs-host: $http_request.url.hostname
        r-dns: $http_request.url.hostname
        c-uri-stem: $http_request.url.path
        c-uri-target:
          - {join: [$http_request.url.path, $http_request.url.query_string], with: "?"}
          - $http_request.url.path
        # Published rules write a URL with its host or without, and look for paths in its query.
        c-uri: &url {any: [$c-uri-target, {join: [$cs-host, $c-uri-target]}, $http_request.url.url_string]}
        cs-uri: *url
        c-uri-query: &query {any: [$http_request.url.query_string, $c-uri-target]}
        cs-uri-query: *query
        c-uri-extension:
          {first: [$http_request.url.path, $http_request.url.url_string], match: '^[^?]*/[^/?]*\.([^./?]+)(?:\?|$)'}
        cs-version: $http_request.version
        c-useragent: $http_request.user_agent
        cs-referrer: $http_request.referrer
        sc-status: $http_response.code
        sc-bytes: [$traffic.bytes_in, $http_response.body_length]
        cs-bytes: [$traffic.bytes_out, $http_request.body_length]
