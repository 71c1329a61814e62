source: aws_cloudtrail
cases:
  - name: SSH for everyone
    matches: 1
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: ec2.amazonaws.com, requestID: r1,
         eventName: AuthorizeSecurityGroupIngress, sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser,
         userName: dev, arn: "arn:aws:iam::111122223333:user/dev"}, requestParameters: {groupId: sg-1,
         ipPermissions: {items: [{fromPort: 22, toPort: 22, ipRanges: {items: [{cidrIp: "0.0.0.0/0"}]}}]}}}
  - name: HTTPS for everyone
    matches: false
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: ec2.amazonaws.com, requestID: r1,
         eventName: AuthorizeSecurityGroupIngress, sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser,
         userName: dev, arn: "arn:aws:iam::111122223333:user/dev"}, requestParameters: {groupId: sg-1,
         ipPermissions: {items: [{fromPort: 443, toPort: 443, ipRanges: {items: [{cidrIp: "0.0.0.0/0"}]}}]}}}
  - name: SSH for a private network
    matches: false
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: ec2.amazonaws.com, requestID: r1,
         eventName: AuthorizeSecurityGroupIngress, sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser,
         userName: dev, arn: "arn:aws:iam::111122223333:user/dev"}, requestParameters: {groupId: sg-1,
         ipPermissions: {items: [{fromPort: 22, toPort: 22, ipRanges: {items: [{cidrIp: "10.0.0.0/8"}]}}]}}}
