name: zeek_kerberos
description: Zeek's kerberos.log
extends: _zeek_logon

fields:
  log: {value: kerberos}

columns:
  activity_id:
    type: int
    first: [{value: 6, unless: {$user.name: "*"}}, {from: request_type, lookup: {AS: 3, TGS: 4}, default: 0}]
  activity_name:
    from: $activity_id
    lookup: {0: Unknown, 3: Authentication Ticket, 4: Service Ticket Request, 6: Traffic}
  status_code: error_msg
  # A client is written NAME/REALM.
  user.name: {from: client, match: "^(.+)/[^/]*$"}
  user.domain: {from: client, after_last: /, when: {$user.name: "*"}}
  auth_protocol_id: {value: 2, type: int, when: {$user.name: "*"}}
  auth_protocol: {value: Kerberos, when: {$user.name: "*"}}
  service.name: {from: service, when: {$user.name: "*"}}
  authentication_token.type_id: {from: request_type, lookup: {AS: 1, TGS: 2}, type: int, when: {$user.name: "*"}}
  authentication_token.encryption_details.algorithm: {from: cipher, when: {$authentication_token.type_id: "*"}}
  authentication_token.is_renewable: {from: renewable, type: boolean, when: {$authentication_token.type_id: "*"}}
  authentication_token.expiration_time:
    {from: till, type: epoch_ms, format: [epoch_s, iso], when: {$authentication_token.type_id: "*"}}

sigma:
  serves: {product: zeek, service: kerberos}
