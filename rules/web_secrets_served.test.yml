source: nginx
cases:
  - name: Served
    matches: 1
    events:
      - >-
        203.0.113.9 - - [10/Mar/2026:09:00:00 +0000] "GET /.env HTTP/1.1" 200 512 "-" "curl/8.5.0"
  - name: Not found
    matches: false
    events:
      - >-
        203.0.113.9 - - [10/Mar/2026:09:00:00 +0000] "GET /.env HTTP/1.1" 404 512 "-" "curl/8.5.0"
