# backflow-fingerprint: v1:20f1d7a0:777a4d32e9b4a68e6107fda098bbe800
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
  password: ENC[AES256_GCM,data:7BSjZtlTuODUjjONRkZNuA==,iv:XNoeaycggBw6AYIwzixVNnRHdNHtEVdzNLIbfMWjtqc=,tag:zqD3tr6KuMEfobVjhVLdfA==,type:str]
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBMaENjSUhhMURXMWcvNXdk
      b0ZDRGp5WVVDNWlGUUVUZG4wNVpjenhFbFdzCkpCMmsvMStvakY2TklNcjRFNDg3
      d1U4K1FYaXJkWVA0NmIvUDR1Q3RFN1UKLS0tIEFoY0lIYWR2cmlnbXJJNmJiK0RL
      VU10bGJtUkVNQ0YvOXljN3EvTmtqcUkKrSYTdCEDDQ9upfkxiQi21HizB0Eyrhwm
      L8fkh0mD9O8mKQ/0rvfbDDoOkeXpbJoX12Ftc7LXJjG47dgRmaZWzA==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:27:28Z"
  mac: ENC[AES256_GCM,data:KAUQDlYGzMXZcxVa5npuN+ylOM/fautu9ssRcbN1Vw6fl+xzZ6Oc2qwjarA/nnUubKVMzqH0+UXkeC1v9GNo4bh5BfgJft9poAbKWfic4C4JWmS003Ma80vSbuWxrymgr+aMvqL489NjB46uynE2+t5ALIdmlKVlo0RTRQ1ICV8=,iv:69i5pEv/4eM3VTyxQA4eGRP3XC4pA8UrJZUi52BK448=,tag:UN9TdqToTYPIl5KCd66PNQ==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
