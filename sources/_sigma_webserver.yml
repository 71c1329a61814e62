name: _sigma_webserver
description: Serves Sigma's category webserver from the columns of HTTP Activity

sigma:
  serves:
    - category: webserver
      where: {$class_uid: 4002}
      lacks: "*"
      fields:
        c-ip: $src_endpoint.ip
        s-ip: $dst_endpoint.ip
        s-port: $dst_endpoint.port
        cs-method: [$http_request.http_method, {from: $activity_name, when: {$activity_id: 99}}]
        cs-host: [$http_request.url.hostname, $dst_endpoint.hostname]
        cs-uri-target:
          - {join: [$http_request.url.path, $http_request.url.query_string], with: "?"}
          - $http_request.url.path
        cs-uri: [$cs-uri-target, $http_request.url.url_string]
        cs-uri-stem: $http_request.url.path
        # Published rules look for paths here too.
        cs-uri-query: {any: [$http_request.url.query_string, $cs-uri-target, $http_request.url.url_string]}
        cs-version: $http_request.version
        cs-username: $actor.user.name
        cs-user-agent: $http_request.user_agent
        c-useragent: $http_request.user_agent
        cs-referer: $http_request.referrer
        sc-status: $http_response.code
        sc-bytes: [$traffic.bytes_in, $http_response.body_length]
        cs-bytes: [$traffic.bytes_out, $http_request.body_length]
