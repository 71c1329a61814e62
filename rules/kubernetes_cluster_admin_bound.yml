title: Kubernetes cluster-admin role bound
id: 911646bf-6f23-45f9-920b-e483796879e2
author: The Tarn project
description: Someone gave, or tried to give, every right in the cluster. It needs the audit level Request.
level: high
tags: [attack.privilege-escalation, attack.t1098.006]
falsepositives: [Setting up a cluster]
logsource: {product: kubernetes, service: audit}
detection:
  selection:
    verb: [create, update]
    objectRef.resource: clusterrolebindings
    requestObject.roleRef.name: cluster-admin
  condition: selection
alert:
  dedup: [user.username]
