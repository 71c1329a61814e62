source: k8s_audit
cases:
  - name: Every right
    matches: 1
    events:
      - {auditID: a1, stage: ResponseComplete, verb: create,
         requestReceivedTimestamp: "2026-03-10T09:00:00Z", user: {username: dev}, sourceIPs: [192.0.2.7],
         objectRef: {resource: clusterrolebindings}, requestObject: {roleRef: {name: cluster-admin}}}
  - name: Read only
    matches: false
    events:
      - {auditID: a1, stage: ResponseComplete, verb: create,
         requestReceivedTimestamp: "2026-03-10T09:00:00Z", user: {username: dev}, sourceIPs: [192.0.2.7],
         objectRef: {resource: clusterrolebindings}, requestObject: {roleRef: {name: view}}}
