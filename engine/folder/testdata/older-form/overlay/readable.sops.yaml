# backflow-fingerprint: v1:20f1d7a0:472b104094cd09eab1b93d762cf4e8a5
apiVersion: v1
kind: Secret
metadata:
  annotations:
    example.com/address: postgres://app:open%20sesame@store
    example.com/before: "{\"password\": \"the one before\"}"
  name: readable
data:
  password: ENC[AES256_GCM,data:3KcwShp0DFIvH+ZrFHl5Wg==,iv:/EoHMEMvLrSD8n8r4RDDzm69d2Cd33LIyFFKOTQjs54=,tag:NYJiC75afUPHxNejK5aNhQ==,type:str]
type: Opaque
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBaOWpwUHNrRXpDWUh6aWJD
      UmxVS0h0anRONVNtQzF3TjNxYTlQcGJqOUhvCjhBZWViQ2ViWi9neGFZQjAwQTUv
      VzF3d1J2TjE3MWNGRHJack9nY3dDTUkKLS0tIFlkZDNpMU5VRGVxZlNDOUFVVm1l
      SU9UZERaVFJwcTR2dTB2YWpoaEVlaUUKvao/CheaEDlAhlGok0IU6bCP7D1ej9ko
      /ZlANpF7Xh/kOJhN87Yi5o0QBLAJjB2uWqzA0bk1qToG1ojFhB0HKA==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:56:53Z"
  mac: ENC[AES256_GCM,data:MERp6lcinsNWv8HE35OfoyFVTriO+TH7mzDND1kMISlgf9lNwXMxgZYUsv2c+BC0me5y1rWSA/7r5zR4LeCzd/oyDWJIqNmzd3VXxbfzvosp7yt37MIHN0Sm1N/Sywg5/ywX8M8VatWIm19d/8nGlVUZ3HZ/DbvNnXlMlyMx1cE=,iv:1+TzWY2/31+7YIDKH58EARYEoCL4uAlY/2huDc/kDoI=,tag:S5I2qzo+51s/ZZHyzGIJvQ==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
