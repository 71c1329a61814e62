name: zeek_smb_files
description: Zeek's smb_files.log
extends: _zeek_flow

fields:
  log: {value: smb_files}

columns:
  class_uid: {value: 4006, type: int}
  activity_id: {from: action, lookup: {"SMB::FILE_OPEN": 2, "*": 99}, default: 0, type: int}
  activity_name: [{from: $activity_id, lookup: {0: Unknown, 2: File Open}}, action]
  share: path
  file.path: name
  file.name: [{from: name, after_last: '\'}, name]
  file.type_id: {from: action, lookup: {"SMB::PIPE_*": 6}, default: 0, type: int, when: {name: "*"}}
  file.uid: {from: fuid, when: {name: "*"}}
  file.size: {from: size, type: long, when: {name: "*"}}
  file.created_time: {from: times.created, type: epoch_ms, format: [epoch_s, iso], when: {name: "*"}}
  file.modified_time: {from: times.modified, type: epoch_ms, format: [epoch_s, iso], when: {name: "*"}}
  file.accessed_time: {from: times.accessed, type: epoch_ms, format: [epoch_s, iso], when: {name: "*"}}

sigma:
  serves: {product: zeek, service: smb_files}
