# backflow-fingerprint: v1:20f1d7a0:adb3da68a9e2b436ce81d1fbd700f204
apiVersion: v1
kind: Secret
metadata:
  annotations:
    example.com/address: postgres://app:open%20sesame@store
    example.com/before: "{\"password\": \"the one before\"}"
  name: readable
data:
  password: ENC[AES256_GCM,data:ljTd/okiBX8Bmj6HGRAtxw==,iv:Ian/iQU7g+ZE88vuDTxquQ9U5uFiD35abCmm9zzqHis=,tag:k+xgii/uhyPnjP2RHYDTJQ==,type:str]
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSA5Q2haZldNSE03ZE9EakZL
      VG5TeGY5WHljYlVEYzZORU5XV0VHczFvTkI0CjVoOUVzMDgwU0lKWVRkRUc3RUpn
      NFhMVHhIS2RvMldiNG1kR0ZaUmRyeGcKLS0tIEUzTmFaZ1AyMWZkUFluajdZTXN5
      Ly91YTdPOXZPNjV5S2gzMUdtMldoMWMKr/gUs8cjxez0vh9CRz1ro2zFd+ola6Yl
      /8OrE+zjBTsoXSVmZhPYrAPDKO9Bg6VelaSwJBZRm7ngxPGKFGg70Q==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:27:28Z"
  mac: ENC[AES256_GCM,data:U9U3/dVFJCWf6A8e9+R8FoM7MCbTZFlxwO7cdg7RLSusMcZD2h7hkkd3zd3fpjcV7gyQCP1Tkw8jHJLZvJcddwZT6PjCbmWaZqbj25t/Cz4B2U9E9s3SMjPqkeWLHjOQ88aO+fdJ8uyw3AS7MxT0QYVbEoulhE/wH19FwUEOPUE=,iv:YFu4N5CQs4IwKXJdFcDR5fiOnsW/390OnSsbXzB27TM=,tag:hOWLcjrvqtvpUPlyhLLMgg==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
