title: Okta super administrator granted
id: d92a5a23-0a3c-434e-a2d1-f6b47e315b9d
author: The Tarn project
description: A user or a group can now take over every account that signs in through Okta.
level: high
tags: [attack.persistence, attack.t1098.003]
falsepositives: [A planned change of administrators]
logsource: {product: okta, service: okta}
detection:
  selection:
    eventType: [user.account.privilege.grant, group.privilege.grant]
    debugContext.debugData.privilegeGranted|contains: Super administrator
  condition: selection
alert:
  dedup: [actor.alternateId]
