name: zeek_files
description: Zeek's files.log
extends: _zeek_flow

fields:
  log: {value: files}
  # Before Zeek 5.1, a record has sets of senders, receivers and connections.
  sender: {from: tx_hosts, at: 0}
  receiver: {from: rx_hosts, at: 0}
  client: [{from: $sender, when: {is_orig: "true"}}, {from: $receiver, unless: {is_orig: "true"}}]
  server: [{from: $receiver, when: {is_orig: "true"}}, {from: $sender, unless: {is_orig: "true"}}]
  # Zeek also logs files that it read from disk.
  sent: {value: "yes", when: {$src_endpoint.ip: "*", source: "*", fuid: "*"}}

columns:
  class_uid: {from: $sent, lookup: {"yes": 6006}, default: 0, type: int}
  activity_id:
    {first: [{from: is_orig, lookup: {"true": 1, "false": 2}, when: {$sent: "*"}}, {value: 0}], type: int}
  activity_name: {from: $activity_id, lookup: {0: Unknown, 1: Upload, 2: Download}}
  src_endpoint.ip: {first: [id.orig_h, $client], type: ip, when: {source: "*", fuid: "*"}}
  src_endpoint.port: {from: id.orig_p, type: port, when: {$sent: "*"}}
  dst_endpoint.ip: {first: [id.resp_h, $server], type: ip, when: {$sent: "*"}}
  dst_endpoint.port: {from: id.resp_p, type: port, when: {$sent: "*"}}
  actor.app_name: {from: source, when: {$sent: "*"}}

  file.uid: {from: fuid, when: {$sent: "*"}}
  # OCSF needs a name, and most transfers give none.
  file.name: {first: [filename, fuid], when: {$sent: "*"}}
  file.type_id: {value: 1, type: int, when: {$sent: "*"}}
  file.mime_type: {from: mime_type, when: {$sent: "*"}}
  file.size: {from: total_bytes, type: long, when: {$sent: "*"}}
  file.hashes:
    items:
      - {value: {from: md5, when: {$sent: "*"}}, algorithm_id: {value: 1, type: int}}
      - {value: {from: sha1, when: {$sent: "*"}}, algorithm_id: {value: 2, type: int}}
      - {value: {from: sha256, when: {$sent: "*"}}, algorithm_id: {value: 3, type: int}}

  metadata.correlation_uid: [uid, {from: conn_uids, at: 0}]

sigma:
  serves: {product: zeek, service: files}
