name: zeek_smtp
description: Zeek's smtp.log
extends: _zeek_flow

fields:
  log: {value: smtp}
  recipient: {from: rcptto, at: 0}
  # A session that turns to TLS shows no message.
  mail: [$email.from, $recipient]

columns:
  class_uid: {from: $mail, lookup: {"*": 4009}, default: 4001, type: int}
  activity_id: {from: $class_uid, lookup: {4009: 1, 4001: 6}, type: int}
  activity_name: {from: $class_uid, lookup: {4009: Send, 4001: Traffic}}
  status_id: {from: last_reply, lookup: {2*: 1, 4*: 2, 5*: 2}, type: int}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  status_detail: last_reply
  src_endpoint.name: helo
  direction_id: {value: 0, type: int, when: {$mail: "*"}}
  protocol_name: {value: SMTP, when: {$mail: "*"}}

  email.from:
    - {from: from, match: '<([^<>\s]+@[^<>\s]+)>'}
    - {from: from, match: '^[^<>\s]+@[^<>\s]+$'}
    - {from: mailfrom, match: '[^<>\s]+@[^<>\s]+'}
  email.return_path: {from: mailfrom, match: '[^<>\s]+@[^<>\s]+'}
  email.to: {each: rcptto, when: {$recipient: "*"}}
  email.from_mailbox: {from: from, when: {$mail: "*"}}
  email.to_mailboxes: {each: to, when: {$mail: "*"}}
  email.cc_mailboxes: {each: cc, when: {$mail: "*"}}
  email.subject: {from: subject, when: {$mail: "*"}}
  email.message_uid: {from: msg_id, when: {$mail: "*"}}
  email.x_originating_ip: {each: x_originating_ip, type: ip, when: {$mail: "*"}}

  metadata.sequence: {from: trans_depth, type: int}

sigma:
  serves: {product: zeek, service: smtp}
