named_only: true
corpus: {records: 74}
cases:
  forwarding:
    input: |
      {"CreationTime":"2026-03-01T09:00:00","Id":"f1","Operation":"Set-Mailbox","Workload":"Exchange","UserId":"mira@example.com","ClientIP":"192.0.2.7","Parameters":[{"Name":"ForwardingSmtpAddress","Value":"smtp:out@example.net"}]}
    rows:
      - {observables: [{type_id: 5, value: out@example.net}]}

  a_failed_sign_in_can_say_succeeded:
    input: |
      [{"CreationTime":"2026-03-01T10:00:00","Id":"i1","Operation":"UserLoggedIn","OrganizationId":"t1","RecordType":15,"ResultStatus":"Succeeded","UserKey":"k1","UserType":0,"Version":1,"Workload":"AzureActiveDirectory","ClientIP":"2001:db8::1:25","ObjectId":"r1","UserId":"dev@example.com","ApplicationId":"a1","InterSystemsId":"c1","ExtendedProperties":[{"Name":"UserAgent","Value":"curl/8"}],"DeviceProperties":[{"Name":"OS","Value":"Linux"},{"Name":"SessionId","Value":"n1"}],"ErrorNumber":"50126","LogonError":"InvalidUserNameOrPassword"}]
    rows:
      - {ts: 2026-03-01T10:00:00Z, type_uid: 300201, status: Failure, status_code: "50126", user.name: dev@example.com,
         src_endpoint.ip: "2001:db8::1:25", src_endpoint.port: null, src_endpoint.os.type_id: 200, actor.session.uid: n1,
         http_request.user_agent: curl/8, service.uid: r1, metadata.uid: i1, metadata.tenant_uid: t1}

  directory:
    input: |
      {"CreationTime":"2026-03-01T10:01:00","Id":"i2","Operation":"Add member to role.","Workload":"AzureActiveDirectory","ResultStatus":"Success","UserId":"admin@example.com","ObjectId":"dev@example.com","ModifiedProperties":[{"Name":"Role.DisplayName","NewValue":"Global Administrator","OldValue":""}],"Target":[{"ID":"User_u1","Type":2},{"ID":"dev@example.com","Type":5}]}
      {"CreationTime":"2026-03-01T10:01:01","Id":"i3","Operation":"Remove member from group.","Workload":"AzureActiveDirectory","UserId":"admin@example.com","ObjectId":"dev@example.com","ModifiedProperties":[{"Name":"Group.ObjectID","NewValue":"","OldValue":"g1"},{"Name":"Group.DisplayName","NewValue":"","OldValue":"Finance"}],"Target":[{"ID":"User_u1","Type":2}]}
      {"CreationTime":"2026-03-01T10:01:02","Id":"i4","Operation":"Add application.","Workload":"AzureActiveDirectory","UserId":"admin@example.com","ObjectId":"Application_a2","ExtendedProperties":[{"Name":"extendedAuditEventCategory","Value":"Application"}],"ModifiedProperties":[],"Target":[{"ID":"Application_a2","Type":2},{"ID":"backup","Type":1}]}
    rows:
      - {type_uid: 300501, privileges: [Global Administrator], user.name: dev@example.com, user.uid: u1}
      - {type_uid: 300604, group: {name: Finance, uid: g1}, user.name: dev@example.com}
      - {type_uid: 300401, entity.name: backup, entity.uid: a2, entity.type: Application}

  exchange:
    input: |
      {"CreationTime":"2026-03-01T10:02:00","Id":"i5","Operation":"Add-MailboxPermission","Workload":"Exchange","ResultStatus":"True","UserId":"admin@example.com","UserType":2,"ClientIP":"[2001:db8::7]:5480","ObjectId":"finance","OrganizationName":"example.com","Parameters":[{"Name":"Identity","Value":"finance"},{"Name":"User","Value":"dev@example.com"},{"Name":"AccessRights","Value":"FullAccess"}]}
      {"CreationTime":"2026-03-01T10:02:01","Id":"i6","Operation":"MailItemsAccessed","Workload":"Exchange","UserId":"dev@example.com","ClientIPAddress":"192.0.2.7","MailboxOwnerUPN":"finance@example.com","ClientProcessName":"OUTLOOK.EXE","AppAccessContext":{"UniqueTokenId":"k7"},"Folders":[{"Path":"\\Inbox"}]}
      {"CreationTime":"2026-03-01T10:02:02","Id":"i7","Operation":"SendAs","Workload":"Exchange","UserId":"dev@example.com","MailboxOwnerUPN":"finance@example.com","SendAsUserSmtp":"finance@example.com","Item":{"Id":"m1","Subject":"Invoice","InternetMessageId":"<1@example.com>","SizeInBytes":900}}
    rows:
      - {type_uid: 300501, status: Success, user.name: dev@example.com, privileges: [FullAccess], resources: [{name: finance}],
         src_endpoint: {ip: "2001:db8::7", port: 5480}, actor.user.type_id: 2}
      - type_uid: 600102
        web_resources: [{name: finance@example.com, type: Mailbox}, {name: \Inbox, type: Folder}]
      - {type_uid: 400901, email: {from: finance@example.com, subject: Invoice, message_uid: <1@example.com>, uid: m1, size: 900}}

  powershell_export_with_the_record_as_an_object_or_as_text:
    input: |
      {"RecordType":"ExchangeAdmin","Operations":"New-InboxRule","AuditData":{"CreationTime":"2026-03-01T10:03:00","Id":"i8","RecordType":1,"Operation":"New-InboxRule","Workload":"Exchange","UserId":"dev@example.com","ObjectId":"dev\\rule","Parameters":[{"Name":"ForwardTo","Value":"out@example.net"}]}}
      {"RecordType":"ExchangeAdmin","AuditData":"{\"CreationTime\":\"2026-03-01T10:03:01\",\"Id\":\"i9\",\"Operation\":\"Set-Mailbox\",\"Workload\":\"Exchange\",\"ObjectId\":\"dev\"}"}
    rows:
      - {type_uid: 300401, entity.type: InboxRule, metadata.type: "1", api.request.data: '[{"Name":"ForwardTo","Value":"out@example.net"}]'}
      - {type_uid: 300403, entity.name: dev, metadata.uid: i9}

  sharepoint_and_teams:
    input: |
      {"CreationTime":"2026-03-01T10:04:00","Id":"i10","Operation":"FileRenamed","Workload":"OneDrive","UserId":"dev@example.com","ClientIP":"192.0.2.7","ItemType":"File","ObjectId":"https://files.example.com/dev/Documents/a.docx","SiteUrl":"https://files.example.com/dev/","SourceRelativeUrl":"Documents","SourceFileName":"a.docx","SourceFileExtension":"docx","ListItemUniqueId":"f1","FileSizeBytes":77,"DestinationFileName":"b.docx","DestinationRelativeUrl":"Documents"}
      {"CreationTime":"2026-03-01T10:04:01","Id":"i11","Operation":"SharingSet","Workload":"SharePoint","UserId":"dev@example.com","ClientIP":"192.0.2.7","ItemType":"Folder","ObjectId":"https://files.example.com/sites/hr/Pay","TargetUserOrGroupName":"out@example.net"}
      {"CreationTime":"2026-03-01T10:04:02","Id":"i12","Operation":"PageViewed","Workload":"SharePoint","UserId":"dev@example.com","ItemType":"Page","ObjectId":"https://files.example.com/home.aspx"}
      {"CreationTime":"2026-03-01T10:04:03","Id":"i13","Operation":"AddedToGroup","Workload":"SharePoint","UserId":"admin@example.com","ObjectId":"https://files.example.com/sites/hr","EventData":"<Group>Site Owners</Group>","TargetUserOrGroupName":"dev@example.com"}
      {"CreationTime":"2026-03-01T10:04:04","Id":"i14","Operation":"MemberAdded","Workload":"MicrosoftTeams","UserId":"admin@example.com","TeamName":"Finance","TeamGuid":"19:1","Members":[{"UPN":"dev@example.com","Role":0}]}
      {"CreationTime":"2026-03-01T10:04:05","Id":"i15","Operation":"ViewReport","Workload":"PowerBI","UserId":"dev@example.com","ClientIP":"192.0.2.7","ObjectId":"Sales"}
    rows:
      - {type_uid: 600605, file.name: a.docx, file.type_id: 1, file.size: 77, file_result.name: b.docx, share: "https://files.example.com/dev/"}
      - {type_uid: 600612, file.name: Pay, file.type_id: 2, access_list: [out@example.net]}
      - {type_uid: 600102, web_resources: [{name: "https://files.example.com/home.aspx", type: Page}]}
      - {type_uid: 300603, group.name: Site Owners, user.name: dev@example.com}
      - {type_uid: 300603, group: {name: Finance, uid: "19:1"}, user.name: dev@example.com}
      - {type_uid: 600302, api.service.name: PowerBI, resources: [{name: Sales}]}

  defender_and_purview:
    input: |
      {"CreationTime":"2026-03-01T10:05:00","Id":"i16","Operation":"TIMailData","Workload":"ThreatIntelligence","P1Sender":"ceo@example.net","P2Sender":"not an address","Recipients":["dev@example.com","hr@example.com"],"SenderIp":"192.0.2.9","Subject":"Urgent","Verdict":"Malware","Directionality":"Inbound","AttachmentData":[{"FileName":"a.exe","FileType":"exe"}],"AuthDetails":[{"Name":"SPF","Value":"Pass"},{"Name":"DKIM","Value":"Fail"},{"Name":"DMARC","Value":"Fail"}]}
      {"CreationTime":"2026-03-01T10:05:01","Id":"i17","Operation":"AlertUpdated","Workload":"SecurityComplianceCenter","ResultStatus":"Succeeded","AlertId":"x1","Name":"Forwarding rule","Severity":"High","Status":"Resolved","Category":"ThreatManagement","EventDeepLink":"https://portal.example.com/x1"}
      {"CreationTime":"2026-03-01T10:05:02","Id":"i18","Operation":"DlpRuleMatch","Workload":"Exchange","UserId":"dev@example.com","ClientIP":"192.0.2.7","PolicyDetails":[{"PolicyId":"p1","PolicyName":"Cards","Rules":[{"RuleName":"Many cards","Severity":"Medium"}]}]}
    rows:
      - {type_uid: 400903, direction_id: 1, email.from: ceo@example.net, email.to: [dev@example.com, hr@example.com],
         email_auth: {spf: Pass, dkim: Fail, dmarc: Fail}, status_detail: Malware, src_endpoint.ip: 192.0.2.9}
      - {type_uid: 200402, severity_id: 4, status: Resolved, finding_info.uid: x1, finding_info.title: Forwarding rule}
      - {type_uid: 200401, severity_id: 3, finding_info.title: Many cards, policy: {uid: p1, name: Cards}}

  message_trace:
    input: |
      {"d":{"results":[{"Organization":"example.com","MessageId":"<2@example.com>","Received":"2026-03-01T10:06:00.123","SenderAddress":"dev@example.com","RecipientAddress":"out@example.net","Subject":"Hello","Status":"Delivered","FromIP":"192.0.2.7","ToIP":"192.0.2.25","Size":512,"MessageTraceId":"m7"},
       {"Received":"\/Date(1772359561500)\/","SenderAddress":"<>","RecipientAddress":"dev@example.com","Status":"Quarantined","MessageTraceId":"m8"}]}}
    rows:
      - {type_uid: 400904, status: Success, email.to: [out@example.net], message_trace_uid: m7, dst_endpoint.ip: 192.0.2.25,
         metadata.uid: null}
      - {ts: 2026-03-01T10:06:01.5Z, type_uid: 400904, status_id: 99, status: Quarantined, email: {to: [dev@example.com]}}

  refusals_that_say_succeeded:
    input: |
      {"CreationTime":"2026-03-01T11:00:00","Id":"v1","Operation":"UserLoggedIn","Workload":"AzureActiveDirectory","ResultStatus":"Succeeded","ErrorCode":"50074","UserId":"dev@example.com","UserType":9}
      {"CreationTime":"2026-03-01T11:00:01","Id":"v2","Operation":"UserLoggedIn","Workload":"AzureActiveDirectory","ResultStatus":"Success","ErrorNumber":"0","UserId":"dev@example.com"}
      {"CreationTime":"2026-03-01T11:00:02","Id":"v3","Operation":"SharingInvitationBlocked","Workload":"SharePoint","UserId":"dev@example.com","ClientIP":"192.0.2.7","SourceFileName":"plan.docx"}
    rows:
      - {type_uid: 300201, status: Failure, status_code: "50074", actor.user.type_id: 1}
      - {type_uid: 300201, status: Success}
      - {type_uid: 600612, status: Failure}
