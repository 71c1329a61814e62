source: okta
cases:
  - name: The highest role
    matches: 1
    events:
      - {uuid: e1, published: "2026-03-10T09:00:00Z", eventType: user.account.privilege.grant,
         actor: {id: 00u1, alternateId: admin@example.com},
         debugContext: {debugData: {privilegeGranted: Super administrator}}}
  - name: A lesser one
    matches: false
    events:
      - {uuid: e1, published: "2026-03-10T09:00:00Z", eventType: user.account.privilege.grant,
         actor: {id: 00u1, alternateId: admin@example.com},
         debugContext: {debugData: {privilegeGranted: Report administrator}}}
