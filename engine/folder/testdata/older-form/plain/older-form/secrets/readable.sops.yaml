# backflow-fingerprint: v1:20f1d7a0:ca85d26448dbe747232616fbfd965f85
apiVersion: v1
kind: Secret
metadata:
  annotations:
    example.com/address: postgres://app:open%20sesame@store
    example.com/before: "{\"password\": \"the one before\"}"
    example.com/team: payments
  labels:
    env: prod
  name: readable
  namespace: older-form
data:
  password: ENC[AES256_GCM,data:N57mwLO0/KsmDfd+LQQATQ==,iv:kJEOewGtxX75juugyjI5uaBbEO6Dui2uCboNgHav1lU=,tag:6n7zbj/S+ulXu6mYjrmO7A==,type:str]
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSArY2ZUckdHL0xrVTh4d2s3
      V1lrb0RETEtMbDJ0eFlkK3JUZXpGSkFkNnp3Ck5EVXlkbnpuczBqd1pMRFBsbFlh
      Y2hzbFNsM0xiUU1xNkhGWTducVN5OFEKLS0tIHJEYlUwYm0wcmFpVDZ4QVorOU1i
      WUdaSzVYTmhNNUw4a3V4aUJzMGp1WGMK1RqxRFYcf2OL3flU835I5ryEuLzM86R1
      H+7WsSItumNwAUZDcAPgWH+ENBC7bpxenOijKAr41WboJA2+3kdT9w==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:27:28Z"
  mac: ENC[AES256_GCM,data:LT3JBYjbnyxIq372BdMJOTuyQKGrtloSWzNncOhbhvmN2A5MnBygYPFq0QnDbkQHEttLQzjQ0+p4S9/ud5S4HxAMRkjyaFyKEZ1Pv6srhFRGhXapgo5LEkmZmk1kud+Sr+LhuwzsDXMrKIXxbhGLyOuzEG71SqOGFPKCLi8Z4HY=,iv:3SYf1JTpzq5w2iCj1oydeq2kBRuAX9xGU+J4Tqglt4Q=,tag:NuhWzWMCWzujlImumYB4/g==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
