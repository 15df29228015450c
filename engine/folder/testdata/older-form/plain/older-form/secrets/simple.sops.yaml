# backflow-fingerprint: v1:20f1d7a0:443dc28e374403f0aaf4010660f0fba6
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
  password: ENC[AES256_GCM,data:nTyjHFsFO4nfoaflzsSe+g==,iv:HUwO2toPsD/wUQWVe0UoDnjaLZsxBADkkS0WGj/s5X8=,tag:pgGXOVCfgKoj49gr3nKIvw==,type:str]
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBRWXBRQkFYamNPelFFS2RZ
      a1gwU1k5eWFaeUF0bnFZY3pTeFVpNUV1ZmtzClBqMXBnSGRHOHpXb2hWNXp0VDdX
      R0JROUJvUVdndS9OdXVaU2VKRWVwVVEKLS0tIEhudUlFSm5VQ1BBM0Nob2tYS2lD
      amY1YXlzeWxsQ0tHZ3UyUmpBZjRWa1kK+mrEaKN3KdioHoe4PtJiB1fys29KNmzL
      ON+wIxQdT+WMIiUedAq/PE8JK5MMbaxEs2C65aofkHElyyn8NE6X4Q==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:27:28Z"
  mac: ENC[AES256_GCM,data:xmpSJUc6BPy7UWE2Z7vRuCchyNebvNUae9m3vTgyHM2/TmxSqc9LgTe4XPPRn8KvqMBnrO/3Yy1eNuzPIMISedgk+0RnvPNZfPWev4GhHR7/PFZ8tRht1ov5pBqgfr2JBq4/qrDVZxPpwZGFgPrjyXA1tHt4msCaVsLPHLX6lJ8=,iv:WNvXMbWYi4CHAsxAk1JdN3WtwfPK9tJ0cz+yD/wxXzU=,tag:atzk2glpHo5rzzNwO2iLeA==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
