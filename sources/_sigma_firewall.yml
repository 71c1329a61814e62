name: _sigma_firewall
description: Serves Sigma's category firewall from Network Activity that was allowed or denied
extends: _sigma_connection

sigma:
  serves:
    - category: firewall
      where: {$class_uid: 4001, $action_id: [1, 2]}
      lacks: "*"
      fields:
        src_ip: $src_endpoint.ip
        src_port: $src_endpoint.port
        dst_ip: $dst_endpoint.ip
        dst_port: $dst_endpoint.port
        username: $actor.user.name
        action: {from: $action_id, lookup: {1: accept, 2: drop}}
        blocked: {from: $action_id, lookup: {1: "false", 2: "true"}}
