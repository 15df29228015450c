# backflow-withheld: 0929bcf8c36cf1b0
# backflow-withheld: 33150e1bc3a41484
# backflow-fingerprint: v1:20f1d7a0:78ed1b7e5ecfa012d37a85033ce77a60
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
  password: ENC[AES256_GCM,data:MI+D0B1qG+HILf41flTZVw==,iv:luZzSAN2WzNWx4qq4/2S4wZBJRcify9fModDqfXGVXU=,tag:XzQj7i2ZNiTG3UGTq5sV5A==,type:str]
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBicEtrMDVmc1RmMnppOUpm
      WHg2VGdFd0hEM3RnRTdLWGRUOTBBOWNKUGpZClVVeDRkbnFXZkVMRTJhdmtRTUtV
      Zyt3cmhYcGsvZmdTdk16QzZqckl5c1EKLS0tIDROVGFrVW0wV0NGak82WXQxSkhr
      bzZ6bytkVzM2S2lVUEZvTE0xSUdLTTgKUDRMQZjFsNsRo0mf3ojBVxZMIoYux562
      3cmpPRgk4WPPTv8qYxajUFOspb+CM/VFjfDXyOr3S7PVVpNKesLQRw==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:27:28Z"
  mac: ENC[AES256_GCM,data:RvAL89PMhml/DwVcoJma1hhiPTrhvqoQIp4gQjblUWcUQi9X/Sk0ARSeUTsCdlyKoC59u4jJYFvqSoh5v7ihoKYmOQ+O8OXQzovdtenBJ6Y6mmyqgDfLmUzDeecBQsbpJlcP+XbdR0d352CoV6IA9/Qih3u8SnVmsLa/PXycrlM=,iv:JzFL1/43c54X+GBjgdf2kfu5B8/Q/1LGlRHf8FpiCS8=,tag:H6owIicZzMNhjaATx4KWmg==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
