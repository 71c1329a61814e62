name: _zeek
description: What every Zeek log has. A source sets the entry `log` of its fields.
extends: _ocsf
format:
  type: zeek

fields:
  log: _file_kind

columns:
  ts: {from: ts, type: timestamp, format: [epoch_s, iso]}
  metadata.log_name: [_path, $log]
  # The connection's id, which its records in all logs share.
  metadata.correlation_uid: uid
  metadata.product.name: {value: Zeek}
  metadata.product.vendor_name: {value: Zeek}

sigma:
  found_in: {fields: _path}
