name: _sigma_dns
description: Serves Sigma's category dns, and the service dns of network, from the columns of DNS Activity

sigma:
  serves:
    - category: dns
      where: {$class_uid: 4003}
      lacks: "*"
      fields:
        # Rules write a name without its last dot.
        query: &query [{from: $query.hostname, match: '^(.+)\.$'}, $query.hostname]
        record_type: $query.type
        answer: $answers.rdata
        src_ip: $src_endpoint.ip
        dst_ip: $dst_endpoint.ip
    - category: network
      service: dns
      where: {$class_uid: 4003}
      lacks: "*"
      fields:
        source.ip: $src_endpoint.ip
        source.port: $src_endpoint.port
        destination.ip: $dst_endpoint.ip
        destination.port: $dst_endpoint.port
        network.community_id: $connection_info.community_uid
        dns.id: $query.packet_uid
        dns.question.name: *query
        dns.question.type: $query.type
        dns.question.class: $query.class
        dns.answers.data: $answers.rdata
        dns.answers.type: $answers.type
        dns.answers.class: $answers.class
        dns.answers.ttl: $answers.ttl
        dns.response.code: $rcode
