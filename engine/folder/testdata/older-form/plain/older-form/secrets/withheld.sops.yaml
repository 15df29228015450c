# backflow-withheld: 0929bcf8c36cf1b0
# backflow-withheld: 33150e1bc3a41484
# backflow-fingerprint: v1:20f1d7a0:65f8e0ada37f95d96c58bef98c6c4072
apiVersion: v1
kind: Secret
metadata:
  annotations:
    example.com/team: payments
  labels:
    env: prod
  name: withheld
  namespace: older-form
data:
  password: ENC[AES256_GCM,data:MLScAYrLWbkhUZuHvthSPQ==,iv:aKecs5NtEJfIGXaaRyqojXsqn+98FfIwqAPDxapYOTs=,tag:Md15bpEKfCxkN/gxMyqHdA==,type:str]
type: Opaque
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSAxZ1JMcDJmTDVVU0dTc25Y
      ODJjN1RIQVRmYzJxekZVL245RkJ5UlM5MGpjClV1ZVI0RWR3RDcrWk5vQzF6cDdp
      QlV3RnRUQ2lpb0hmVlJyY3hTMFAyZmcKLS0tIGJNUHFDZlo1MWlFcVdaSk01MDRo
      YnM3ZW5odGsyeGpsaWVCMjE5aFN6RkUK93xqU203UAmnu+85r9R3pYwv1dFIFN05
      e0g5wNMSRiaPYqNVAOXPQ9BzNBeLOMUwj89wWhWLSbpm271rh/WUQQ==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:56:53Z"
  mac: ENC[AES256_GCM,data:DUQVXV4L//aS9n16W6RwPz4JtO0rg1Iu93aI3CMvr7qiFucR0CK7Rxjr80Z6GmG6VAug1vqdeerlJWCDtxggc/C4L2pRt7DrKlvaDaZELMIXHjwpf49EzhPCGZ4pao8ZOXflPn66WPFNfM7YUeBxLcmDn1+HG9SJBg0Z7Q8P19w=,iv:JdBZ3xixggkZungXzNxt9zaJ9wlFVmResF+hJytiLe4=,tag:9whRewV6t8Y7f/sRpANWsw==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
