#!/bin/sh
# The libraries look for their data under /opt/tarn. This points them at wherever the archive was unpacked.
root=$(dirname "$(dirname "$(readlink -f "$0")")")
export SSL_CERT_FILE="${SSL_CERT_FILE:-$root/ssl/cacert.pem}"
export AWS_CA_BUNDLE="${AWS_CA_BUNDLE:-$SSL_CERT_FILE}"
export TERMINFO_DIRS="${TERMINFO_DIRS:-/etc/terminfo:/lib/terminfo:/usr/share/terminfo}"
exec "$root/libexec/tarn" "$@"
