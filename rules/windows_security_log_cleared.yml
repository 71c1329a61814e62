title: Windows security log cleared
id: a04618f3-16dc-4316-aaf7-62547fe4cbdd
author: The Tarn project
description: Intruders clear the log to hide what they did on a host.
level: high
tags: [attack.defense-evasion, attack.t1070.001]
falsepositives: [A host that is prepared as an image]
logsource: {product: windows, service: security}
detection:
  selection:
    EventID: 1102
  condition: selection
fields: [SubjectUserName]
alert:
  dedup: [Computer]
