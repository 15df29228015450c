# backflow-fingerprint: v1:20f1d7a0:5e93e697c4252cc6c23fcf6a9a83f180
apiVersion: v1
kind: Secret
metadata:
  annotations:
    example.com/team: payments
  labels:
    env: prod
  name: simple
  namespace: older-form
data:
  password: ENC[AES256_GCM,data:27q0LFIgX6VDKLER/LJnOw==,iv:m8oQMCqYTliDDG3i5C6eUg74vF3nhFXjzXWPHDY3zuI=,tag:tY9OZOea/RZCsVRQDiSIqw==,type:str]
type: Opaque
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSA5WmRubHFIU1FUVVFIVTdQ
      bEd5M09FbEFlUklGNmpQeTMzd3ZQNGVFQVVrClNvWU1UMlZDVEdreklNYkl1d1dp
      OE1VRXBQckUrZXVBOC9qZGJJTVNweEUKLS0tIDVpZy9PdTQ3VkU2VGpvMmd3UkRX
      SS9zd3hjRWtBTkJPZTByYmNjZWhoOGMKifoqyUQ6QVNH50/SIqN5HTix79BKbtLX
      XLZbuQfwZVVVhWiR++SSIYlbIDLTae3EBDEG3J7c3JP4hcFtevRjTw==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:56:53Z"
  mac: ENC[AES256_GCM,data:CSkdbHHBnEC0uTtbBka5GS6fZ5QHdoIb18tvY8VSIZIQ83YDaM9DvhR6wxUui4nAy97BMVSL/Ooj6wIiRHJGBXwOX2fv779lNiHvnzXc72trsJq0rN0uk4v11/HCTQKVhYsIfyIBlrZq5wps0ZD7E3PcEIjNiiuV5JNnNsAZkz8=,iv:mZrMLSszl8nZahEaGLnA/5RqB19ASYpQ3E+nVyRJp0Y=,tag:Bf1cUPliaLNqOMQk0QbtJA==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
