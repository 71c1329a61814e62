name: m365
description: Microsoft 365 Unified Audit Log, and Exchange message traces
extends: [_entra_directory, _audit_findings, _audit_os]
format:
  type: json
  records: [value, d.results]
  lift: [AuditData, auditData]  # Search-UnifiedAuditLog, and Graph's audit log queries
  patterns: [{name: csv, match: '(?P<csv>[,;]"?AuditData\b|""CreationTime"")'}]
quarantine:
  - when: {_pattern: csv}
    reason: the line is from a CSV export; convert the file to JSON, as docs/sources/microsoft.md shows
recognise:
  - when: {CreationTime: "*", Operation: "*", Workload: "*"}
  - when: {MessageTraceId: "*", Received: "*"}

fields:
  operation: [Operation, {value: MessageTrace, when: {MessageTraceId: "*"}}]
  sign_in_kind:
    from: Operation
    lookup: {UserLoggedIn: auth.logon, UserLoginFailed: auth.logon, MailboxLogin: auth.logon,
             TeamsSessionStarted: auth.logon}
  directory_activity:
    from: Operation
    match: '^(.*?)\.?$'
    when: {Workload: AzureActiveDirectory}
    unless: {$sign_in_kind: "*"}
  cmdlet_verb: {from: Operation, match: '^([A-Z][a-z]+)-[A-Z]'}
  exchange_kind:
    from: Operation
    when: {Workload: [Exchange, SecurityComplianceCenter]}
    lookup:
      Add-MailboxPermission: access.grant
      Add-MailboxFolderPermission: access.grant
      Add-RecipientPermission: access.grant
      Remove-MailboxPermission: access.revoke
      Remove-MailboxFolderPermission: access.revoke
      Remove-RecipientPermission: access.revoke
      Add-RoleGroupMember: group.add_user
      Add-DistributionGroupMember: group.add_user
      Remove-RoleGroupMember: group.remove_user
      Remove-DistributionGroupMember: group.remove_user
      New-DistributionGroup: group.create
      Remove-DistributionGroup: group.delete
  mailbox_kind:
    from: Operation
    when: {Workload: Exchange, MailboxOwnerUPN: "*"}
    lookup:
      Create: web.create
      MailItemsAccessed: web.read
      MessageBind: web.read
      FolderBind: web.read
      AttachmentAccess: web.read
      Update*: web.update
      Move: web.update
      MoveToDeletedItems: web.delete
      SoftDelete: web.delete
      HardDelete: web.delete
      "*": web
  mail_kind:
    - {value: email.trace, when: {MessageTraceId: "*"}}
    - from: Operation
      lookup: {Send: email.send, SendAs: email.send, SendOnBehalf: email.send, TIMailData: email.scan}
  file_kind:
    from: Operation
    when: {Workload: [SharePoint, OneDrive], $file_name: "*"}
    lookup:
      File*: file.other
      Folder*: file.other
      FileUploaded*: file.upload
      FileSyncUploaded*: file.upload
      FileDownloaded*: file.download
      FileSyncDownloaded*: file.download
      FileModified*: file.update
      FolderModified: file.update
      FileDeleted*: file.delete
      FolderDeleted*: file.delete
      FileRecycled: file.delete
      FolderRecycled: file.delete
      FileRenamed: file.rename
      FolderRenamed: file.rename
      FileCopied: file.copy
      FolderCopied: file.copy
      FileMoved: file.move
      FolderMoved: file.move
      FileRestored: file.restore
      FolderRestored: file.restore
      FilePreviewed: file.preview
      FileCheckedOut: file.lock
      FileCheckedIn: file.unlock
      FileCheckOutDiscarded: file.unlock
      FileAccessed*: file.open
      AnonymousLinkUsed: file.open
      CompanyLinkUsed: file.open
      SecureLinkUsed: file.open
      SharingSet: file.share
      SharingInvitationCreated: file.share
      SharingInvitationBlocked: file.share
      AnonymousLinkCreated: file.share
      CompanyLinkCreated: file.share
      SecureLinkCreated: file.share
      AddedToSecureLink: file.share
      SharingRevoked: file.unshare
      SharingInvitationRevoked: file.unshare
      AnonymousLinkRemoved: file.unshare
      CompanyLinkRemoved: file.unshare
      SecureLinkDeleted: file.unshare
      RemovedFromSecureLink: file.unshare
  site_kind:
    from: Operation
    when: {Workload: [SharePoint, OneDrive], ObjectId: "*"}
    lookup:
      AddedToGroup: group.add_user
      RemovedFromGroup: group.remove_user
      SiteCollectionAdminAdded: access.grant
      SiteCollectionAdminRemoved: access.revoke
      SearchQueryPerformed: web.search
      SharingSet: web.share
      "*": web
  teams_kind:
    from: Operation
    when: {Workload: MicrosoftTeams}
    lookup:
      TeamCreated: group.create
      TeamDeleted: group.delete
      TeamSettingChanged: group.other
      MemberAdded: group.add_user
      MemberRemoved: group.remove_user
      MemberRoleChanged: group.other
      App*: entity
      Bot*: entity
      Channel*: entity
      Connector*: entity
      Tab*: entity
  finding_kind:
    from: Operation
    when: {$finding_uid: "*"}
    lookup:
      AlertTriggered: finding.create
      AlertEntityGenerated: finding.update
      AlertUpdated: finding.update
      AirInvestigationData: finding.update
      AtpDetection: finding.create
      FileMalwareDetected: finding.create
      DlpRuleMatch: finding.create
      DLPRuleMatch: finding.create
      MCAS_ALERT*: finding.create
  kind:
    - $sign_in_kind
    - $directory_kind
    - $finding_kind
    - $exchange_kind
    - {value: entity, when: {$cmdlet_verb: "*"}}
    - {from: $mail_kind, when: {$correspondent: "*"}}
    - $mailbox_kind
    - $file_kind
    - $site_kind
    - $teams_kind
  verb_word:
    - $directory_verb
    - {from: $cmdlet_verb, lookup: {Add: update}}
    - $cmdlet_verb
    - {from: Operation, match: '([A-Z][a-z]+ed)(?:[A-Z]|$)'}
    - {from: Operation, match: '^[A-Z][a-z]+'}

  sign_in_error: {first: [ErrorNumber, ErrorCode], when: {$sign_in_kind: "*"}}
  # For a sign-in, ResultStatus can say Succeeded of the HTTP request alone.
  outcome:
    - {value: 2, when: {Operation: [UserLoginFailed, SharingInvitationBlocked]}}
    - {from: $sign_in_error, absent: ["", "0"], lookup: {"*": 2}}
    - {from: LogonError, absent: ["", None], lookup: {"*": 2}}
    - {from: Status, lookup: {Delivered: 1, Failed: 2, "*": 99}, when: {MessageTraceId: "*"}}
    - {from: ResultStatus, case: lower, lookup: {succe*: 1, "true": 1, fail*: 2, "false": 2, "*": 0}}
  other_status: Status
  bare_ip: {from: ClientIP, type: ip}
  ip:
    type: ip
    first:
      - $bare_ip
      - {from: ClientIP, part: endpoint.host}
      - ClientIPAddress
      - ActorIpAddress
      - UserIp
      - SenderIp
      - FromIP
  os_name: {from: DeviceProperties, find: {Name: OS}, get: Value}

  identity: {from: Parameters, find: {Name: Identity}, get: Value}
  directory_object:
    {from: Target, find: {ID: [User_*, Group_*, Application_*, ServicePrincipal_*, Device_*]}, get: ID}
  directory_uid: {from: $directory_object, after: _}
  named_change: {from: ModifiedProperties, find: {Name: [Role.DisplayName, Group.DisplayName]}}
  changed_name:
    - {from: $named_change, get: NewValue, absent: [""]}
    - {from: $named_change, get: OldValue, absent: [""]}
  group_change: {from: ModifiedProperties, find: {Name: Group.ObjectID}}
  target_name: {from: Target, find: {Type: 1}, get: ID}
  user_name:
    - {from: ObjectId, when: {$directory_object: User_*}}
    - {from: ObjectId, when: {$directory_kind: account.*}}
    - {from: $target_name, when: {$directory_object: [ServicePrincipal_*, Device_*]}}
    - {from: Parameters, find: {Name: [User, Trustee, Member]}, get: Value}
    - {from: TargetUserOrGroupName, when: {$site_kind: [group.*, access.*]}}
    - {from: Members, at: 0, get: UPN, when: {Operation: Member*}}
  user_uid: {from: $directory_uid, unless: {$directory_object: Group_*}}
  group_name:
    - $changed_name
    - {from: $target_name, when: {$directory_object: Group_*}}
    - TeamName
    - {from: EventData, match: '<Group>(.*?)</Group>'}
    - {first: [$identity, ObjectId], when: {$exchange_kind: "*"}}
  group_uid:
    - {from: $group_change, get: NewValue, absent: [""]}
    - {from: $group_change, get: OldValue, absent: [""]}
    - {from: $directory_uid, when: {$directory_object: Group_*}}
    - TeamGuid
    - ChatThreadId
  privilege:
    - {from: $changed_name, when: {$kind: access.*}}
    - {from: Parameters, find: {Name: AccessRights}, get: Value}
    - {value: Site collection administrator, when: {Operation: SiteCollectionAdmin*}}
  entity_name: [$target_name, AddOnName, ChannelName, {from: ObjectId, absent: [""]}, $identity]
  entity_uid: [$directory_uid, AddOnGuid, ChannelGuid]
  entity_type:
    - {from: ExtendedProperties, find: {Name: extendedAuditEventCategory}, get: Value}
    - {from: Operation, after: "-"}
    - {from: Operation, match: '^[A-Z][a-z]+', when: {$teams_kind: entity}}
  service_name: Workload

  file_name: [SourceFileName, {from: ObjectId, after_last: /, when: {ItemType: [File, Folder]}}]
  sender:
    - {from: P2Sender, match: &address '^[\w.+=#''-]+@[a-zA-Z0-9-]+\.[a-zA-Z0-9.-]+$'}
    - first: [SenderAddress, P1Sender, SendAsUserSmtp, SendOnBehalfOfUserSmtp, MailboxOwnerUPN]
      match: *address
  recipients: [{from: Recipients, parse: json}, RecipientAddress]
  correspondent: [$sender, {from: $recipients, at: 0, match: *address}]  # A bounce has no sender.
  item: {from: AffectedItems, at: 0}

  finding_uid: [AlertId, InvestigationId, Id]
  dlp_policy: {from: PolicyDetails, at: 0}
  dlp_rules: {from: $dlp_policy, get: Rules}
  finding_title:
    - Name
    - InvestigationName
    - {from: $dlp_rules, at: 0, get: RuleName}
    - FileData.MalwareFamily
    - VirusInfo
    - Operation
  finding_status:
    {from: Status, lookup: {Investigating: 2, Dismissed: 3, Resolved: 4, Remediated: 4}, default: 1}

columns:
  ts: {first: [CreationTime, Received, {from: Received, match: '^/Date\((\d+)\)/$'}], type: timestamp}
  severity_id:
    first: [Severity, {from: $dlp_rules, at: 0, get: Severity}]
    lookup: {Low: 2, Medium: 3, High: 4}
    default: 1
    type: int
  status_code: [ErrorNumber, $sign_in_error, ResultStatus]
  status_detail:
    - LogonError
    - {from: ExtendedProperties, find: {Name: ResultStatusDetail}, get: Value}
    - Status
    - Verdict

  actor.user.name: {from: UserId, absent: [Not Available]}
  actor.user.uid: {from: UserKey, absent: [Not Available]}
  actor.user.type_id:
    from: UserType
    lookup: {0: 1, 9: 1, 10: 1, 2: 2, 3: 2, 4: 3, 5: 4, 6: 4, 7: 3, 8: 3}
    type: int
    when: {$has_actor: "*"}
  actor.app_name: [ApplicationDisplayName, AppAccessContext.ClientAppName, ClientProcessName]
  actor.app_uid: {first: [ApplicationId, AppId, AppAccessContext.ClientAppId], absent: [""]}
  actor.session.uid:
    [AppAccessContext.AADSessionId, SessionId, {from: DeviceProperties, find: {Name: SessionId}, get: Value}]
  actor.session.credential_uid: AppAccessContext.UniqueTokenId
  src_endpoint.port:
    {from: ClientIP, part: endpoint.port, type: port, when: {$has_client: "*"}, unless: {$bare_ip: "*"}}
  dst_endpoint.ip: {from: ToIP, type: ip, when: {$class_uid: 4009}}
  http_request.user_agent:
    first: [UserAgent, {from: ExtendedProperties, find: {Name: UserAgent}, get: Value}, ClientInfoString]
    when: {$has_request: "*"}
  api.service.name: {from: Workload, when: {$operation: "*"}}
  api.request.uid: {first: [RequestId, Id], when: {$operation: "*", $cmdlet_verb: "*"}}
  api.request.data: {from: Parameters, type: json, when: {$api.request.uid: "*"}}

  service.uid: {from: ObjectId, when: {$class_uid: 3002}}
  privileges: {from: $privilege, when: {$class_uid: [3005, 3006]}, split: ","}
  entity.data: {from: ModifiedProperties, type: json, when: {$class_uid: 3004}}
  resources:
    items: [{name: {first: [FileData.FilePath, Url, ObjectId], absent: [""]}}]
    when: {$class_uid: [2004, 3005, 6003]}
  web_resources:
    items:
      - {name: MailboxOwnerUPN, type: {value: Mailbox}}
      - name: [Item.ParentFolder.Path, Folder.Path, {from: Folders, at: 0, get: Path}]
        type: {value: Folder}
      - {name: [Item.Subject, {from: $item, get: Subject}], type: {value: Message}}
      - {name: ObjectId, type: [ItemType, {value: Object}]}
    when: {$class_uid: 6001}

  file.name: {from: $file_name, when: {$class_uid: 6006}}
  file.type_id:
    {from: ItemType, lookup: {File: 1, Folder: 2}, default: 0, type: int, when: {$class_uid: 6006}}
  file.path: {from: ObjectId, when: {$class_uid: 6006}}
  file.parent_folder: {from: SourceRelativeUrl, when: {$class_uid: 6006}}
  file.ext: {from: SourceFileExtension, when: {$class_uid: 6006}}
  file.uid: {from: ListItemUniqueId, when: {$class_uid: 6006}}
  file.size: {from: FileSizeBytes, type: long, when: {$class_uid: 6006}}
  file_result.name: {from: DestinationFileName, when: {$class_uid: 6006}}
  file_result.type_id: {from: $file.type_id, type: int, when: {$file_result.name: "*"}}
  file_result.parent_folder: {from: DestinationRelativeUrl, when: {$file_result.name: "*"}}
  share: {from: SiteUrl, when: {$class_uid: 6006}}
  access_list: {from: TargetUserOrGroupName, when: {$class_uid: 6006}, split: "\n"}

  email.from: {from: $sender, when: {$class_uid: 4009}}
  email.to: {each: $recipients, match: *address, when: {$class_uid: 4009}}
  email.subject: {first: [Subject, Item.Subject], when: {$class_uid: 4009}}
  email.message_uid: {first: [InternetMessageId, Item.InternetMessageId, MessageId], when: {$class_uid: 4009}}
  email.uid: {first: [NetworkMessageId, Item.Id], when: {$class_uid: 4009}}
  email.size: {first: [Size, Item.SizeInBytes], type: long, when: {$class_uid: 4009}}
  email.files:
    each: AttachmentData
    columns: {name: [FileName, {value: ""}], type_id: {value: 1, type: int}, ext: FileType}
    when: {$class_uid: 4009}
  email_auth.spf: {from: AuthDetails, find: {Name: SPF}, get: Value, when: {$class_uid: 4009}}
  email_auth.dkim: {from: AuthDetails, find: {Name: DKIM}, get: Value, when: {$class_uid: 4009}}
  email_auth.dmarc: {from: AuthDetails, find: {Name: DMARC}, get: Value, when: {$class_uid: 4009}}
  direction_id:
    from: Directionality
    lookup: {Inbound: 1, Outbound: 2, Intra*: 3}
    default: 0
    type: int
    when: {$class_uid: 4009}
  message_trace_uid: {from: MessageTraceId, when: {$class_uid: 4009}}

  finding_info.types: {from: Category, when: {$is_finding: "*"}, split: "\n"}
  finding_info.src_url: {from: EventDeepLink, when: {$is_finding: "*"}}
  policy.uid: {first: [PolicyId, {from: $dlp_policy, get: PolicyId}], when: {$is_finding: "*"}}
  policy.name: {from: $dlp_policy, get: PolicyName, when: {$is_finding: "*"}}

  cloud.org.name: [OrganizationName, Organization]
  # Where a rule or a mailbox sends its mail.
  observables:
    items:
      - type_id: {value: 5, type: int}
        value: {from: Parameters, find: {Name: ForwardTo}, get: Value, match: &recipient '[\w.+-]+@[\w.-]+'}
      - type_id: {value: 5, type: int}
        value: {from: Parameters, find: {Name: ForwardAsAttachmentTo}, get: Value, match: *recipient}
      - type_id: {value: 5, type: int}
        value: {from: Parameters, find: {Name: [RedirectTo, RedirectMessageTo]}, get: Value, match: *recipient}
      - type_id: {value: 5, type: int}
        value: {from: Parameters, find: {Name: [ForwardingSmtpAddress, BlindCopyTo]}, get: Value, match: *recipient}

  metadata.uid: Id
  metadata.correlation_uid: [CorrelationId, InterSystemsId, AppAccessContext.CorrelationId]
  metadata.tenant_uid: OrganizationId
  metadata.type: RecordType
  metadata.log_version: Version
  metadata.product.name: {value: Microsoft 365}
  metadata.product.vendor_name: {value: Microsoft}
  metadata.profiles: {value: [cloud, host, security_control]}

# A resource may be a mailbox or a URL.
index: {fields: {resources.name: any}}

sigma:
  serves:
    - product: m365
      service: audit
      fields:
        RequestType: [{from: ExtendedProperties, find: {Name: RequestType}, get: Value}, RequestType]
    - product: m365
      service: [exchange, threat_detection, threat_management]
      fields:
        eventSource: Workload
        # An alert goes by its policy's name.
        eventName: {any: [Operation, Name]}
        status: $status
        Payload: {any: [Operation, Parameters]}
  found_in:
    - {fields: Operation, unless: {$api.operation: MessageTrace}}
    - {fields: [ErrorNumber, ErrorCode], when: {$class_uid: 3002}, unless: {$status_code: [Succe*, Fail*]}}
    - {fields: LogonError, when: {$class_uid: 3002, $status_id: 2}}
    - {fields: SourceFileName, when: {$class_uid: 6006}}
    - {fields: [SenderIp, FromIP], when: {$class_uid: 4009}}
    - {fields: ClientIPAddress, when: {$class_uid: 6001}}
    - {fields: ActorIpAddress, when: {$api.service.name: AzureActiveDirectory}, unless: {ClientIP: "*"}}
    - {fields: ApplicationId, when: {$api.service.name: [AzureActiveDirectory, SharePoint, OneDrive]}}
    - {fields: [AppId, ClientInfoString], when: {$api.service.name: Exchange}}
    - {fields: [AddOnName, ChannelName, TeamName], when: {$api.service.name: MicrosoftTeams}}
    - {fields: [FileData.FilePath, FileData.MalwareFamily, Url], when: {$api.service.name: ThreatIntelligence}}
    - {fields: Name, when: {$api.operation: Alert*}}
    - {fields: InvestigationName, when: {$api.operation: AirInvestigationData}}
    - {fields: VirusInfo, when: {$api.operation: FileMalwareDetected}}
    - {fields: Workload, when: {$api.service.name: "*"}}
    - {fields: ObjectId, unless: {$api.service.name: [MicrosoftTeams, ThreatIntelligence]}}
    - {fields: ObjectId, when: {$api.service.name: MicrosoftTeams}, unless: {$class_uid: [3004, 3006]}}
