source: aws_cloudtrail
cases:
  - name: Many actions
    matches: true
    repeat: 15
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: ec2.amazonaws.com, eventName: Describe$n,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}, errorCode: AccessDenied}
  - name: One action, retried
    matches: false
    repeat: 15
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: ec2.amazonaws.com, eventName: DescribeVpcs,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}, errorCode: AccessDenied}
