namespace: older-form
labels:
- pairs: {env: prod}
commonAnnotations:
  example.com/team: payments
resources: [simple.sops.yaml, readable.sops.yaml, withheld.sops.yaml]
