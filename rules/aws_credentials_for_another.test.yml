source: aws_cloudtrail
cases:
  - name: For another
    matches: 1
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: iam.amazonaws.com, eventName: CreateAccessKey,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}, requestParameters: {userName: backup}}
  - name: For oneself
    matches: false
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: iam.amazonaws.com, eventName: CreateAccessKey,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}, requestParameters: {userName: dev}}
