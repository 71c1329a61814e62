source: aws_cloudtrail
cases:
  - name: In that order
    matches: 1
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: sts.amazonaws.com, eventName: GetCallerIdentity,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}}
      - {eventTime: "2026-03-10T09:03:00Z", eventSource: iam.amazonaws.com, eventName: CreateUser,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}, errorCode: AccessDenied}
  - name: The other way round
    matches: false
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: iam.amazonaws.com, eventName: CreateUser,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}, errorCode: AccessDenied}
      - {eventTime: "2026-03-10T09:03:00Z", eventSource: sts.amazonaws.com, eventName: GetCallerIdentity,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}}
