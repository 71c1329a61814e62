source: aws_cloudtrail
cases:
  - name: A person
    matches: 1
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: iam.amazonaws.com, eventName: ListUsers,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: Root, arn: "arn:aws:iam::111122223333:root"}}
  - name: A service on its behalf
    matches: false
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: s3.amazonaws.com, eventName: ListBuckets,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: Root, arn: "arn:aws:iam::111122223333:root",
         invokedBy: support.amazonaws.com}}
