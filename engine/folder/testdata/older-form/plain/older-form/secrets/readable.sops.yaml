# backflow-fingerprint: v1:20f1d7a0:d2d476380692948707a90d0332f70785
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
  password: ENC[AES256_GCM,data:XgwEL7uwOykEt2d8gC3G2Q==,iv:4VfdhbqapGBMrFK8/Nue7lgFYdNZDsijhisJGp/Knws=,tag:KTdx38HL71TKnmpG+5Gr+Q==,type:str]
type: Opaque
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSA1L2NucjdsYXJkS1ZPQ2I1
      ZGc4MFNlODhMeUtieG5wSEpVZ1lvV0Q1L0g0CjdLbHpqODRuOGNhZ3N4Vzdtdisr
      OCtqYmVCZDBwTVRDbGJRMkc5RG5XM0UKLS0tIG5JcEExWlhrRUMxaFJNQ1RZUTJr
      YVU4RndaQjkrbHF4YzV2eFZTeUlrTWcKYEH1IMhYrqCTHgorxrqyPvrxFZvO1XsN
      pffd04rBFCw8qKm+OTlPf4vcbb1lndbuSaH/yUugc58bZTL1G4nuBw==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:56:53Z"
  mac: ENC[AES256_GCM,data:4enF/Rmopaj+ySrvJLT2RD0xHRtghVo4TV3tZAH0AkpTg/NQ9UQQhVtouHE17AM7FKjSMF8p7Fygd4OZXZc4QcFxSQNzRelffsk04+ZFLRyseV2MEwSmRrN7yfhAyUYtnLHeYNwLjjZ6IHyLlnnxMhfjWQYt0I2ZAmKMDgdtyPA=,iv:UwJqITuf4lbLciunv0End3prUS+I1PlFIdtkdjU8T1U=,tag:RZlDk2+BOAh1A8viaVWUWA==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
