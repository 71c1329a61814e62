name: _sigma_dns
description: Serves Sigma's category dns from the columns of DNS Activity

sigma:
  serves:
    - category: dns
      where: {$class_uid: 4003}
      lacks: "*"
      fields:
        # Rules write a name without its last dot.
        query: [{from: $query.hostname, match: '^(.+)\.$'}, $query.hostname]
        record_type: $query.type
        answer: $answers.rdata
        src_ip: $src_endpoint.ip
        dst_ip: $dst_endpoint.ip
