# backflow-withheld: 0929bcf8c36cf1b0
# backflow-withheld: 33150e1bc3a41484
# backflow-fingerprint: v1:20f1d7a0:577794f19317114bc0bf8377bd0c5c16
apiVersion: v1
kind: Secret
metadata:
  name: withheld
data:
  password: ENC[AES256_GCM,data:ezklHxO9B+NUPWXuAvhtVA==,iv:NkGSTY5RTPwzhGabMSiiqeGlyQ+a9WyuAeLIIG/n0H4=,tag:16dwxry3ZwSyuNGyzCt/KA==,type:str]
type: Opaque
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBQYzNGaTNlOTZDMmVSYTdm
      anh2cVdhMjcrUHNJOFZReU1DT1pQRkQwMWxZCkVhNWpzRm45aTBLc2NtVXJnYVdW
      QnJ0QnlYeDNiT1lDWXNXT0c2KzNrWk0KLS0tIEllWlJuZHNHYkpDcFRydFRDd2sy
      UTZkOHQwb1Z4cEkrMUV6TE0wL2lqejAKOS1OPDtwuto6uhvpzqPbYactbDzkzlqp
      s03SXtT0eMnj0AnwrwcH7Tti4AehJY4n/Y5ym2lqBAKOtCYYowwSSQ==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:56:53Z"
  mac: ENC[AES256_GCM,data:zqLYxZYv+f84ksHN3jhZT+YFlEJHJwvxEtInHtjU2uupcjRq/Gn1PA+CzojbnGuRxvn5pYF6E4KewDXMpTa2PCbqtN5ldIrpZZxZ/jzak44kVq+ftdHvXiw3u9x52WA5zglPDTmalWOnuguEfxjD6p/qbCwKW0Ea4xLQSa7+8rU=,iv:/0yZBYZlGs6Ih1hZ4IKji5mjj+0mCpAIIC6bbmkf+g4=,tag:UfCExqhHrWTRTlbkHPWJ3A==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
