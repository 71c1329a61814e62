title: Office started a shell or a script host
id: 872b84ed-5f71-45c7-9384-92668f00e24a
author: The Tarn project
description: A macro or an exploit in a document is running commands.
level: high
tags: [attack.execution, attack.t1204.002]
falsepositives: [An add-in of your own]
logsource: {product: windows, category: process_creation}
detection:
  selection:
    ParentImage|re|i: '\\(winword|excel|powerpnt|outlook|onenote|msaccess)\.exe$'
    Image|re|i: '\\(cmd|powershell|pwsh|[wc]script|mshta)\.exe$'
  condition: selection
fields: [CommandLine]
alert:
  dedup: [Computer]
