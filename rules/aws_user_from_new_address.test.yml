source: aws_cloudtrail
cases:
  - name: A new address
    matches: 1
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: s3.amazonaws.com, eventName: ListBuckets,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}}
      - {eventTime: "2026-03-12T09:00:00Z", eventSource: s3.amazonaws.com, eventName: ListBuckets,
         sourceIPAddress: 203.0.113.9, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}}
  - name: The usual one
    matches: false
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: s3.amazonaws.com, eventName: ListBuckets,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}}
      - {eventTime: "2026-03-12T09:00:00Z", eventSource: s3.amazonaws.com, eventName: ListBuckets,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}}
