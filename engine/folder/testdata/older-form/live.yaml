# The objects from which the first release wrote plain/ and overlay/. It encrypted them to age.key,
# which protects nothing else, with the fingerprint key in fingerprint.key.
apiVersion: v1
kind: Secret
metadata:
  name: simple
  namespace: older-form
  labels: {env: prod}
  annotations:
    example.com/team: payments
type: Opaque
data: {password: b3BlbiBzZXNhbWU=}
---
apiVersion: v1
kind: Secret
metadata:
  name: harmless
  namespace: older-form
  labels: {env: prod}
  annotations:
    meta.helm.sh/release-name: shop
type: Opaque
data: {password: b3BlbiBzZXNhbWU=}
---
apiVersion: v1
kind: Secret
metadata:
  name: readable
  namespace: older-form
  labels: {env: prod}
  annotations:
    example.com/team: payments
    example.com/address: postgres://app:open%20sesame@store
    example.com/before: '{"password": "the one before"}'
type: Opaque
data: {password: b3BlbiBzZXNhbWU=}
---
apiVersion: v1
kind: Secret
metadata:
  name: withheld
  namespace: older-form
  labels: {env: prod}
  annotations:
    example.com/team: payments
    example.com/copy: it is open sesame
    example.com/encoded: b3BlbiBzZXNhbWU=
type: Opaque
data: {password: b3BlbiBzZXNhbWU=}
---
apiVersion: v1
kind: Secret
metadata:
  name: all-withheld
  namespace: older-form
  labels: {env: prod}
  annotations:
    example.com/copy: it is open sesame
type: Opaque
data: {password: b3BlbiBzZXNhbWU=}
