source: aws_cloudtrail
cases:
  - name: A refused attempt
    matches: 1
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: cloudtrail.amazonaws.com, eventName: StopLogging,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}, errorCode: AccessDenied}
  - name: Logging starts
    matches: false
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: cloudtrail.amazonaws.com, eventName: StartLogging,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}}
