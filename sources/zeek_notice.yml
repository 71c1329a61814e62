name: zeek_notice
description: Zeek's notice.log
extends: _zeek

fields:
  log: {value: notice}
  source: {first: [src, id.orig_h], type: ip}
  target: {first: [dst, id.resp_h], type: ip}
  # A notice has no id, and several may come at one time.
  about: [uid, fuid, src, {value: "-"}]
  kind: [note, {value: Unknown}]

columns:
  class_uid: {value: 2004, type: int}
  activity_id: {value: 1, type: int}
  activity_name: {value: Create}
  message: msg
  finding_info.uid: {join: [$time, $kind, $about], with: /}
  finding_info.title: note
  finding_info.desc: sub
  finding_info.analytic.name: note
  finding_info.analytic.type_id: {value: 1, type: int, when: {note: "*"}}
  evidences:
    items:
      - src_endpoint.ip: {from: $source, type: ip, optional: true}
        src_endpoint.port: {from: id.orig_p, type: port, when: {$source: "*"}, optional: true}
        dst_endpoint.ip: {from: $target, type: ip, optional: true}
        dst_endpoint.port: {first: [id.resp_p, p], type: port, when: {$target: "*"}, optional: true}

sigma:
  serves: {product: zeek, service: notice}
