source: aws_cloudtrail
cases:
  - name: A password alone
    matches: 1
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: signin.amazonaws.com, eventName: ConsoleLogin,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}, responseElements: {ConsoleLogin: Success},
         additionalEventData: {MFAUsed: "No"}}
  - name: With a second factor
    matches: false
    events:
      - {eventTime: "2026-03-10T09:00:00Z", eventSource: signin.amazonaws.com, eventName: ConsoleLogin,
         sourceIPAddress: 192.0.2.7, userIdentity: {type: IAMUser, userName: dev,
         arn: "arn:aws:iam::111122223333:user/dev"}, responseElements: {ConsoleLogin: Success},
         additionalEventData: {MFAUsed: "Yes"}}
