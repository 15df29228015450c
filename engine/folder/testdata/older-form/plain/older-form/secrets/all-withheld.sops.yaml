# backflow-withheld: 0929bcf8c36cf1b0
# backflow-fingerprint: v1:20f1d7a0:9d532dffe1796785cfb4dbe6b427b030
apiVersion: v1
kind: Secret
metadata:
  labels:
    env: prod
  name: all-withheld
  namespace: older-form
data:
  password: ENC[AES256_GCM,data:8VGEB9WYiQAidQm2lsgXCw==,iv:esao2npCUtf3Xl7x4UZOTuOFrcMlMhsOrZ9sPWbFFL0=,tag:vSYBwO5ikuqNRPuWzM1nvQ==,type:str]
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBWV0xrd1NCUEJqdmc4R2xy
      WG9ManJzZG9SUGFOWVB2eHV4MFA0Z3l4R1I4CkI5ZGVRL3FOdEg3OTBrS21IUTNx
      d0NSRTZWbHJHY1BGOExZOUxOUlFoc0EKLS0tIFFXbFd2NHRuV2ZwYkZNdnA5d3hm
      NEF0K2RQMy9TaDdiS3RvUHMyWFE1alUK0zl5cCIe0MF7DKrUSjmC6d3lF0LjOaSu
      vJ68bjrekImQJ8HH2DgwMkj/PnEHCpKkUHz/gtB/cExOpC3QUEss0A==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:27:28Z"
  mac: ENC[AES256_GCM,data:RrD2tJFMzqeuEp3NtlW5DdFXgs8PB4qr+lizMXGFn6x7TAXgcJiUvdMj3WVXZ8rCXkZIwWsH4bxc4KL0SpTtUGc5chM8Zy2ZqqIXNu9s2nuddF8CxVReQzj1dKRyxekMlQo7aiqaPC/0u7yBpCh28r3pI0B8sh9ugCxj1jHRwGM=,iv:3sLSshMIiVZY0eN+mV5nnzzjfq+q1WPJFTp5xOhvGlw=,tag:LFyKeuTBvrc6FKe6Q0xriQ==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
