title: Windows shadow copies or backups deleted
id: 9ba22796-c064-4353-95ad-4e1035a2271a
author: The Tarn project
description: Ransomware removes the means of recovery just before it encrypts.
level: critical
tags: [attack.impact, attack.t1490]
falsepositives: [Backup software that prunes its copies]
logsource: {product: windows, category: process_creation}
detection:
  copies:
    CommandLine|re|i: 'vssadmin.*\bdelete\b.*\bshadows\b|shadowcopy.*\bdelete\b'
  backups:
    CommandLine|re|i: 'wbadmin.*\bdelete\b.*\b(catalog|systemstatebackup)\b'
  condition: 1 of them
alert:
  dedup: [Computer]
