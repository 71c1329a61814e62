title: Web server gave out a file that holds secrets
id: ba234a42-a72f-4e40-99ab-1c00c7ab8066
author: The Tarn project
description: A request for environment variables, Git data or credentials succeeded.
level: high
tags: [attack.credential-access, attack.t1552.001]
falsepositives: [A site that answers 200 for every path]
logsource: {category: webserver}
detection:
  selection:
    http_request.url.path|endswith:
      [/.env, /.git/config, /.git/HEAD, /.aws/credentials, /actuator/env, /actuator/heapdump, /debug/env]
    http_response.code: [200, 206]
  condition: selection
alert:
  dedup: [src_endpoint.ip]
