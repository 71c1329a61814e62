name: github_audit
description: GitHub enterprise and organization audit log, with Git and API request events
extends: _audit_findings
format:
  type: json
recognise:
  - when: {action: "*", _document_id: "*"}
  - when: {action: "*", "@timestamp": "*", actor: "*"}

fields:
  operation: action
  # repo.add_topic changes a repository, and does not create one.
  verb_word:
    - from: action
      match: '\.(?:add|remove|create|delete|destroy|update|set|change|clear|enable|disable)_'
      lookup: {"*": update}
    - from: action
      lookup: {repo.access: update, project.access: update, repo.download_zip: download, git.push: push}
    - from: request_method
      lookup: {POST: create, GET: read, HEAD: read, PUT: update, PATCH: update, DELETE: delete}
    - {from: action, match: '\.([a-z]+)$'}
    - {from: operation_type, lookup: {access: read, create: update, modify: update, remove: update}}
  named_kind:
    from: action
    lookup:
      user.login: auth.logon
      user.failed_login: auth.logon
      user.logout: auth.logoff
      user.two_factor_requested: auth.preauth
      user.two_factor_challenge_*: auth.preauth
      user.two_factor_recover: auth.preauth
      user.device_verification_*: auth.preauth
      org.sso_response: auth.logon
      business.sso_response: auth.logon
      staff.fake_login: auth.switch

      user.create: account.create
      user.delete: account.delete
      user.destroy: account.delete
      user.suspend: account.disable
      user.unsuspend: account.enable
      user.recreate: account.enable
      user.change_password: account.password_change
      user.reset_password: account.password_reset
      user.rename: account.other
      user.add_email: account.other
      user.remove_email: account.other
      two_factor_authentication.enabled: account.add_factor
      two_factor_authentication.add_factor: account.add_factor
      two_factor_authentication.disabled: account.remove_factor
      two_factor_authentication.remove_factor: account.remove_factor

      org.add_member: access.grant
      org.update_member: access.grant
      org.add_billing_manager: access.grant
      org.add_outside_collaborator: access.grant
      repo.add_member: access.grant
      repo.update_member: access.grant
      business.add_admin: access.grant
      user.promote: access.grant
      org.remove_member: access.revoke
      org.remove_billing_manager: access.revoke
      org.remove_outside_collaborator: access.revoke
      repo.remove_member: access.revoke
      business.remove_admin: access.revoke
      business.remove_member: access.revoke
      user.demote: access.revoke

      team.*: group.other
      team.create: group.create
      team.destroy: group.delete
      team.add_member: group.add_user
      team.remove_member: group.remove_user
      team.add_repository: group.grant
      team.update_repository_permission: group.grant
      team.promote_maintainer: group.grant
      team.remove_repository: group.revoke
      team.demote_maintainer: group.revoke

      secret_scanning_alert.create: finding.create
      secret_scanning_alert.reopen: finding.update
      secret_scanning_alert.resolve: finding.close

      git.*: api
      api.request: api
      "*": entity
  kind:
    - {from: $named_kind, unless: {$named_kind: finding.*}}
    - {from: $named_kind, when: {$finding_uid: "*"}}
    - {value: entity, when: {action: "*"}}
  finding_uid: {join: [$repository, number], with: "#", when: {$named_kind: finding.*}}
  finding_title: [secret_type_display_name, secret_type, action]
  finding_status: {from: $named_kind, lookup: {finding.close: 4}, default: 1}
  outcome:
    - {from: action, lookup: {user.login: 1, user.failed_login: 2}}
    - {from: action, match: '_(success|failure)$', lookup: {success: 1, failure: 2}}
    - {from: status_code, lookup: {2*: 1, 3*: 1, 4*: 2, 5*: 2}}
    - {from: conclusion, lookup: {success: 1, failure: 2}}
  ip: {from: actor_ip, type: ip}

  user_name: {from: user, absent: [""]}
  user_uid: {from: user_id, absent: ["0"]}
  own_account:
    {from: action, when: {action: [user.change_password, user.reset_password, two_factor_authentication.*]}}
  group_name: [team, data.team]
  privilege:
    - permission
    - new_repo_permission
    - from: action
      lookup:
        {org.add_member: member, org.remove_member: member, business.remove_member: member,
         repo.add_member: collaborator, repo.remove_member: collaborator,
         org.add_outside_collaborator: collaborator, org.remove_outside_collaborator: collaborator,
         org.add_billing_manager: billing_manager, org.remove_billing_manager: billing_manager,
         business.add_admin: admin, business.remove_admin: admin, user.promote: site_admin,
         user.demote: site_admin, team.promote_maintainer: maintainer, team.demote_maintainer: maintainer}
  repository: {first: [repo, repository], absent: [""]}
  repository_id: [repo_id, repository_id]
  scope: [$repository, org, business]
  part_name:
    - ruleset_name
    - integration
    - oauth_application_name
    - environment_name
    - {from: name, when: {action: [protected_branch.*, workflows.*, hook.*]}}
  part_uid: [ruleset_id, hook_id, workflow_run_id]
  part: [$part_name, $part_uid]
  entity_name: [$part_name, {from: $scope, unless: {$part: "*"}}]
  entity_uid:
    - $part_uid
    - first:
        - $repository_id
        - {first: [org_id, {from: business_id, unless: {org: "*"}}], unless: {$repository: "*"}}
      unless: {$part: "*"}
  entity_type: {from: action, before: .}
  method: {first: [request_method, method], case: upper}
  known_org: [$cloud.org.name, $cloud.org.uid]

columns:
  ts: {first: ["@timestamp", created_at], type: timestamp}
  actor.user.name: actor
  actor.user.uid: actor_id
  actor.user.email_addr:
    from: external_identity_nameid
    match: '^[\w.+#''-]+@[a-zA-Z0-9-]+\.[a-zA-Z0-9.-]+$'
    when: {$has_actor: "*"}
  actor.user.uid_alt: {from: external_identity_username, absent: [""], when: {$has_actor: "*"}}
  actor.user.type_id:
    {from: actor_is_bot, case: lower, lookup: {"true": 4, "false": 1}, type: int, when: {$has_actor: "*"}}
  actor.app_name: [application_name, oauth_application_name]
  actor.session.uid: actor_session
  actor.session.credential_uid: hashed_token
  actor.session.issuer: issuer
  src_endpoint.location.country: {from: actor_location.country_code, absent: [""], when: {$has_client: "*"}}
  http_request.uid: {from: request_id, when: {$has_request: "*"}}
  http_request.user_agent: {from: user_agent, when: {$has_request: "*"}}
  http_request.http_method:
    {from: $method, when: {$method: [GET, HEAD, POST, PUT, PATCH, DELETE, OPTIONS], $has_request: "*"}}
  http_request.referrer: {from: referrer, when: {$has_request: "*"}}
  http_request.url.url_string: {from: url, when: {$has_request: "*"}}
  http_request.url.path: {from: url_path, when: {$has_request: "*"}}
  http_request.url.query_string: {from: query_string, absent: [""], when: {$http_request.url.path: "*"}}
  http_response.code: {from: status_code, type: int, when: {$has_request: "*"}}

  user.email_addr: {from: email, match: '^[\w.+#''-]+@[a-zA-Z0-9-]+\.[a-zA-Z0-9.-]+$', when: {$has_user: "*"}}
  auth_protocol_id:
    {value: 5, type: int, when: {action: [org.sso_response, business.sso_response], $class_uid: 3002}}
  auth_protocol: {from: $auth_protocol_id, lookup: {5: SAML}}
  group.uid: null
  resources: {items: [{name: $scope}], when: {$class_uid: [2004, 3005, 6003]}}
  resource.name: {from: $repository, when: {$class_uid: 3006}}

  cloud.account.name: business
  cloud.account.uid: business_id
  cloud.org.name: [org, {from: $repository, before: /}]
  cloud.org.uid: org_id
  cloud.org.ou_name: {from: $repository, when: {$known_org: "*"}}
  cloud.org.ou_uid: {from: $repository_id, when: {$known_org: "*"}}
  metadata.uid: _document_id
  metadata.type: operation_type
  metadata.product.name: {value: GitHub}
  metadata.product.vendor_name: {value: GitHub}

sigma:
  serves: {product: github, service: audit}
  found_in:
    - {fields: org, when: {$cloud.org.name: "*"}}
    - {fields: repo, when: {$cloud.org.ou_name: "*"}}
    - {fields: [ruleset_id, ruleset_name], when: {action: repository_ruleset.*}}
    - {fields: hook_id, when: {action: hook.*}}
    - {fields: integration, when: {action: integration*}}
    - {fields: oauth_application_name, when: {action: oauth_*}}
    - {fields: environment_name, when: {action: environment.*}}
    - {fields: workflow_run_id, when: {action: workflows.*}}
