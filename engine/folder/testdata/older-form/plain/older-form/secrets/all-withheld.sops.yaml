# backflow-withheld: 0929bcf8c36cf1b0
# backflow-fingerprint: v1:20f1d7a0:f1a1a430acea69356ef38e5756efd9d3
apiVersion: v1
kind: Secret
metadata:
  labels:
    env: prod
  name: all-withheld
  namespace: older-form
data:
  password: ENC[AES256_GCM,data:9DZB1T4qrOVWz4a6Wp+NVw==,iv:w+2vWBhMl46l4bNc4bbx+nccE6cLTpplPvoPlfwGvZs=,tag:S09jHFfz4wTyGx1OmJhINA==,type:str]
type: Opaque
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB1TkxxVDVUTUNRd2pmTm4x
      UmMzbTM4bHh3Y0tEZ000Rzg1dGhGMTJ6VjNFCkNqMk9iRzJGUTVxYlltb1RDd3Ji
      eHl1UUdSd2J1TEtEMU5oZGVpSytPSEUKLS0tIE1DcXhtSmRlT0F4VEVFZy9ab2sz
      c3FzZ25UcVovZnhKc3JhYmFrR0VaeTQKCZJJInZEt2JT4092RewbRRelD6RkHWY8
      HNoJrF2AMhoSdSdVpyB/istiMR/bcWGoRGEbqogqB8t1iPnzZ85jDw==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:56:53Z"
  mac: ENC[AES256_GCM,data:7e6Kp3M3u1K7CfJJ3lHDtoreyzlUlDcPq8NCNEcEffAMXlSsc0as/bz7BlU8E9FUy1PZSaBpUvz88rguiuejg8jpEyBZFJJI4JBha8Hd5c7IKwj5W6RRtT5yHe8dixw/i2VZfw6e2BWArSf4yW8hjISCBZe5WeEZRjjv+AXlJo4=,iv:sjqAKKIQZn6VTDwD+uZYaKgmMEkbT/Jtq9KXnphEtqw=,tag:j3pERP39UN0WKLU4V4O/WQ==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
