name: _sigma_connection
description: Serves Sigma's category network, service connection, from the columns of Network Activity

sigma:
  serves:
    - category: network
      service: connection
      where: {$class_uid: 4001}
      lacks: "*"
      fields:
        source.ip: $src_endpoint.ip
        source.port: $src_endpoint.port
        source.bytes: $traffic.bytes_out
        source.packets: $traffic.packets_out
        destination.ip: $dst_endpoint.ip
        destination.port: $dst_endpoint.port
        destination.bytes: $traffic.bytes_in
        destination.packets: $traffic.packets_in
        network.transport: $connection_info.protocol_name
        network.protocol: $app_protocol_name
        network.community_id: $connection_info.community_uid
        network.history: $connection_info.flag_history
