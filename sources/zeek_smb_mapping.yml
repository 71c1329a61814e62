name: zeek_smb_mapping
description: Zeek's smb_mapping.log
extends: _zeek_flow

fields:
  log: {value: smb_mapping}

columns:
  class_uid: {value: 4006, type: int}
  activity_id: {value: 99, type: int}
  activity_name: {value: Tree Connect}
  share: path
  share_type_id: {from: share_type, lookup: {DISK: 1, PIPE: 2, PRINT: 3, "*": 99}, type: int}
  share_type: [{from: $share_type_id, lookup: {1: File, 2: Pipe, 3: Print}}, share_type]

sigma:
  serves: {product: zeek, service: smb_mapping}
