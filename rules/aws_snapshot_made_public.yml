title: AWS snapshot or image made public
id: dcd3efdf-ea06-442e-91ef-395ea29f9d63
author: The Tarn project
description: Anyone with an AWS account can now copy the disk or the database.
level: critical
tags: [attack.exfiltration, attack.t1537]
falsepositives: [An image that is published on purpose]
logsource: {product: aws, service: cloudtrail}
detection:
  disk:
    eventName: ModifySnapshotAttribute
    requestParameters.createVolumePermission.add.items.group: all
  image:
    eventName: ModifyImageAttribute
    requestParameters.launchPermission.add.items.group: all
  database:
    eventName: [ModifyDBSnapshotAttribute, ModifyDBClusterSnapshotAttribute]
    requestParameters.valuesToAdd: all
  condition: 1 of them
alert:
  dedup: [userIdentity.arn]
