name: zeek_ftp
description: Zeek's ftp.log
extends: _zeek_flow

fields:
  log: {value: ftp}
  # Zeek turns the argument of these commands into the file's URL.
  file: {from: arg, when: {command: [RETR, STOR, STOU, APPE, DELE]}}

columns:
  class_uid: {value: 4008, type: int}
  activity_id:
    from: command
    lookup: {STOR: 1, STOU: 1, APPE: 1, RETR: 2, DELE: 4, RMD: 4, RNFR: 5, RNTO: 5, LIST: 6, NLST: 6, MLSD: 6,
             "*": 99}
    default: 0
    type: int
  activity_name:
    [{from: $activity_id, lookup: {0: Unknown, 1: Put, 2: Get, 4: Delete, 5: Rename, 6: List}}, command]
  command: command
  codes: {each: reply_code, type: int}
  status_id: {from: reply_code, lookup: {1*: 1, 2*: 1, 3*: 1, 4*: 2, 5*: 2}, type: int}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  status_code: reply_code
  status_detail: reply_msg
  actor.user.name: {from: user, unless: {user: <unknown>}}
  port: {from: data_channel.resp_p, type: port}
  type: {from: data_channel.passive, lookup: {"true": passive, "false": active}}

  file.path: $file
  file.name: [{from: $file, after_last: /}, $file]
  file.type_id: {value: 1, type: int, when: {$file: "*"}}
  file.uid: {from: fuid, when: {$file: "*"}}
  file.size: {from: file_size, type: long, when: {$file: "*"}}
  file.mime_type: {from: mime_type, when: {$file: "*"}}

  metadata.profiles: {value: [host]}

sigma:
  serves: {product: zeek, service: ftp}
