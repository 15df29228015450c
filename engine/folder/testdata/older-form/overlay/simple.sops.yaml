# backflow-fingerprint: v1:20f1d7a0:28c2a6b9318cd3e428f421d1e6fe91a4
apiVersion: v1
kind: Secret
metadata:
  name: simple
data:
  password: ENC[AES256_GCM,data:gUgn6h4UkxWq05pNSLTwHw==,iv:/oh0rJR5qpisi0EX4NE3qtX5Jbt7tr7I9+MzDuCB9W8=,tag:lyKMeRvYtq57Apps81g/XA==,type:str]
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBMcUd4cks4MEQ0WkY2NmZx
      UVh1VW9qYlVndURiNVFRa3luVzUrM3VjQkNRCnJSTDcxYjI4cHZhM1Y0b2czdmZI
      QWhCZHBucDl3c0trL2tEdmpERjQ3NDAKLS0tIE9KSXVCOVNUR21JVHFudVlSTzQ1
      SDR4ckc1VE9zVXdaVGRhM2VsaTJ2K28KfYKReMi5BviLn9+LzXqFG8zOel5UyFUk
      NyGz3iwWlTpwI3Ju51w88JUYDpkxVN+RtklP2GPaDyt8+YZoLiorAQ==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:27:28Z"
  mac: ENC[AES256_GCM,data:23kUJPjJRrJxgTuYFHCQ9eU8irO8Ep5FgCRUEzrYy3VuYDRWBT5RVtjolMqz+b8LfKKK/XMrjfAgyXmg4xTBAhUjs8tCZe7lcf/4Nx2lw0vOLpEfq+gM6ukqOYx8Th5NLv5XD5ixmkzY73FdqwUb9cxbc76s7NE56JKaFtdplUU=,iv:yzWituZ7qXF6JW/K/2nWtaIz1HCx9kQSydw0s8xNWu4=,tag:L44E9QTyi5XeK81Ein4jsA==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
