# backflow-fingerprint: v1:20f1d7a0:9be5ffb0036b290547f1ee224c45d1d5
apiVersion: v1
kind: Secret
metadata:
  annotations:
    meta.helm.sh/release-name: shop
  labels:
    env: prod
  name: harmless
  namespace: older-form
data:
  password: ENC[AES256_GCM,data:nSWgG0vRICynv5VGt/R/IQ==,iv:vlF2hnH6SeQnVZsw4NK/0OqlxDYOBrCVj95gwmhalNY=,tag:miqLzENVw34NJVIlFlALPg==,type:str]
type: Opaque
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBtRVV2cW92V09IZ2QxK20z
      NGVuWVRUTzZpK040cllFRDdHZDB1NFducjJJCnhDR1ZZNDV4VDBxWWZhZFhwTWx3
      c05lYm51b3NSTk04UEFuUkRyWXY0QXMKLS0tIDJZVzRQRnFJaGF5WExSSjFWK0ph
      UThTWDE4am9pWWJnRlJwQ0JoOUVTN1kKMUdYOoKOakM4sRIQiqmcb0ZHXTJNDsdC
      o0im92ADFCNfEA5NvfzwtD+v5s2p1PUCy/eVnoQzvP6j2FiAQfS47g==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:56:53Z"
  mac: ENC[AES256_GCM,data:q4Yl62iasl+y7NvvHy9ulwG2DbYg8P9bPxvrCUPmLCpZ5dIg1gPlXBcxcXGkUYDcDfDkfCQGniN0PKKstj2ISlAgc7H3EsR/fs/R9alo/7B7RG+L3HcLaYtsurfTtfqXpKPKAxnJfSBldOJnrXRLYhxsxr9HfITIldg+F85S1sQ=,iv:htbha6DN+JZCamxsArsQZmJ6Hnq7vRNXBLYG0wSRky0=,tag:UEFZte8jwAbbMYo8oaxg+Q==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
