# backflow-fingerprint: v1:20f1d7a0:8209fb2ced77f7b49d3e4768468cb99b
apiVersion: v1
kind: Secret
metadata:
  name: simple
data:
  password: ENC[AES256_GCM,data:p7cehhcEzDVGDIVdrnZWTQ==,iv:ItNQSPWXDCeLVbbQhVEoAim9XFjwiQE7q6t4FtESelU=,tag:0E3isF9BAb1ZQZ6/+oPE9w==,type:str]
type: Opaque
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBRMFlYRy9nVWJON0g1MnJC
      R3RKRlFTTEt0MDRVNWxLL0ovSFJBOE5sUlIwCkN6ZzVZeE5vNzhKR2duSVdrWVB2
      UmRNNjJ2cHNsSnVDYmFaOTNsMjdoREEKLS0tIDkxT1Zzem1XR0VVeEh6WGZLQmYx
      VzZqYWNVR1NjU0NIQmt2bysrQ3NwSmsKT7/zxWH9z6xqulEJxOVY81h5BEi/thYd
      IbimHz3prkPc7Lc6HMrtXMJaM+5TQaoOK0TYQKMWzZU79IdmGW8pyA==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:56:53Z"
  mac: ENC[AES256_GCM,data:YFFizBbQWBbJl2nxx5c0FgRoIltwq08l91Wz9c4rbqgnNgxLt/80gZkOduZPE40w+AA2mrRA7RjDgtww5ryqWzZ/q4YvzsSBVJrUKvp6RQt5mQDmpMdewLDiEloWgxnl7ug8W1LhvynMArZ07zKQTWtfrvTS7v/PB7rOsdusv04=,iv:KI5u5LWoeNT6Agfum7gBB9HIWs6i0G0dImWNMVu1/Ms=,tag:tpPdUDAE08Fdb8nyFbntDA==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
