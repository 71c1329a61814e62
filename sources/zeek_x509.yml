name: zeek_x509
description: Zeek's x509.log
extends: _zeek

fields:
  log: {value: x509}
  # The log names no connection, so the end that showed the certificate is known only by it.
  holder:
    - {from: certificate.subject, match: '(?:^|[^\\],)CN=((?:[^,\\]|\\.)+)'}
    - fingerprint
    - certificate.serial
  whole: {join: [certificate.serial, certificate.issuer]}

columns:
  class_uid: {from: $holder, lookup: {"*": 4001}, default: 0, type: int}
  activity_id: {value: 99, type: int}
  activity_name: {value: Certificate}
  src_endpoint.name: {from: $holder, when: {client_cert: "true"}}
  dst_endpoint.name: {from: $holder, unless: {client_cert: "true"}}

  tls.version: {value: Unknown, when: {$whole: "*"}}
  tls.certificate.serial_number: {from: certificate.serial, when: {$whole: "*"}}
  tls.certificate.issuer: {from: certificate.issuer, when: {$whole: "*"}}
  tls.certificate.subject: {from: certificate.subject, when: {$whole: "*"}}
  tls.certificate.version: {from: certificate.version, when: {$whole: "*"}}
  tls.certificate.created_time:
    {from: certificate.not_valid_before, type: epoch_ms, format: [epoch_s, iso], when: {$whole: "*"}}
  tls.certificate.expiration_time:
    {from: certificate.not_valid_after, type: epoch_ms, format: [epoch_s, iso], when: {$whole: "*"}}
  tls.certificate.sans: {each: san.dns, columns: {name: ., type: {value: DNS}}, when: {$whole: "*"}}
  tls.certificate.fingerprints:
    items:
      - value: {from: fingerprint, when: {$whole: "*"}}
        algorithm_id:
          type: int
          first:
            - {from: fingerprint, match: "^.{64}$", lookup: {"*": 3}}
            - {from: fingerprint, match: "^.{40}$", lookup: {"*": 2}}
            - {value: 0}

  # Before Zeek 4.1, the id of the certificate in files.log.
  metadata.correlation_uid: id

sigma:
  serves: {product: zeek, service: x509}
  found_in:
    - {fields: fingerprint, when: {$tls.certificate.fingerprints: "*"}}
