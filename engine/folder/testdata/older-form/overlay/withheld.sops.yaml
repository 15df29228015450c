# backflow-withheld: 0929bcf8c36cf1b0
# backflow-withheld: 33150e1bc3a41484
# backflow-fingerprint: v1:20f1d7a0:3aceb68f923d2dba27b7d122db61f2a8
apiVersion: v1
kind: Secret
metadata:
  name: withheld
data:
  password: ENC[AES256_GCM,data:J68BEcTCVEwgFy9rBByV+w==,iv:o7XvsZ+qEhDc+3T0udBVjq9tYVbyC7wN0JeNT5TSDfw=,tag:Suohnof0P8nlq3HkBVVBOg==,type:str]
sops:
  age:
  - recipient: age1hgsx95ye3hs286zm8a7yc58su7rcsuzchxwxnp075w970v66uuzqsk4334
    enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB4OEJLOS9LUk9UaG94UEpQ
      RE9DaVV5ZXpnOFNGR3RERldzc3REZjh1cmpVCjgwSzJGN3NoWTFVeE9QaEFBenNR
      MTJzSEIrLzBDemdXSTNmQk5NclB1TU0KLS0tIEhKQ2tBZ1UxcDZ5M0xjT0pzUmNG
      ZThmZWNwMzF1eFhKMVg2Mlg1SUZJakEKt3OYH3t5iwfPUOwMqgO19ikWjz/KD8I9
      Jc+masPpTPq9Cy71RIeCXSCw0z6QhwLBHqCd6VF++aJ9fEvdXeBwqg==
      -----END AGE ENCRYPTED FILE-----
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-27T11:27:28Z"
  mac: ENC[AES256_GCM,data:19XzWJbOn19uEWP+3kf9DuUw/MRYXe+Nhr/VmyWvj9PQ+6VwBB6SU4kKu6faneNNJH+g+P532x2sljEJCGHGr1mw99JUilUGKUTuFiU3ZwZYVN8VVwL4L8IzpvJO9y+sGOrwOfOvzg4Rfjdp63RzFjyEY2NhJJoPH6qdjp2aZ+Y=,iv:NCxy5IGbfzl11S+yjgPiGmaX1Pq/DZMlf+jnVOFWTPk=,tag:euDgf581VjV0zL7e57E53Q==,type:str]
  mac_only_encrypted: true
  version: "3.9.0"
