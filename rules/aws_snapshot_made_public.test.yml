source: aws_cloudtrail
cases:
  - name: Made public
    matches: 1
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: ec2.amazonaws.com,
         eventName: ModifySnapshotAttribute, sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser,
         userName: dev, arn: "arn:aws:iam::111122223333:user/dev"},
         requestParameters: {createVolumePermission: {add: {items: [{group: all}]}}}}
  - name: Made private
    matches: false
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: ec2.amazonaws.com,
         eventName: ModifySnapshotAttribute, sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser,
         userName: dev, arn: "arn:aws:iam::111122223333:user/dev"},
         requestParameters: {createVolumePermission: {remove: {items: [{group: all}]}}}}
  - name: A database
    matches: 1
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: rds.amazonaws.com,
         eventName: ModifyDBSnapshotAttribute, sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser,
         userName: dev, arn: "arn:aws:iam::111122223333:user/dev"}, requestParameters: {valuesToAdd: [all]}}
