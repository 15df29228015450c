---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: driftchecks.backflow.dev
spec:
  group: backflow.dev
  names:
    kind: DriftCheck
    listKind: DriftCheckList
    plural: driftchecks
    singular: driftcheck
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.targetRef.name
      name: Target
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="InSync")].status
      name: InSync
      type: string
    - jsonPath: .status.conditions[?(@.type=="InSync")].reason
      name: Reason
      type: string
    - jsonPath: .status.result.changed
      name: Changed
      type: integer
    - jsonPath: .status.result.missing
      name: Missing
      type: integer
    - jsonPath: .status.result.extra
      name: Extra
      type: integer
    - jsonPath: .status.conditions[?(@.type=="SinksReady")].status
      name: Sinks
      type: string
    - jsonPath: .status.result.time
      name: Checked
      type: date
    - jsonPath: .status.conditions[?(@.type=="InSync")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: DriftCheck compares a target's cluster with Git, at an interval.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: DriftCheckSpec says what to compare, and whom to tell.
            properties:
              baseline:
                description: |-
                  Baseline is an approved folder in the target's repository. Without one, the cluster is compared with the
                  target's own folder.
                properties:
                  branch:
                    description: Branch is a branch that the GitProvider allows.
                    minLength: 1
                    type: string
                  path:
                    description: Path is the folder, relative to the repository's
                      root, which is `.`.
                    maxLength: 4096
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: path must be relative; drop the leading slash
                      rule: '!self.startsWith(''/'')'
                    - message: path must not contain .. or .git
                      rule: '!self.matches(''(?i)(^|/)([.][.]|[.]git)(/|$)'')'
                required:
                - branch
                - path
                type: object
              interval:
                default: 10m
                description: Interval is the time from the end of one check to the
                  start of the next, at least `10s`.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: interval must be a duration of at least 10s, such as 10m
                  rule: self.matches('^([0-9]{1,5}[smh])+$') && duration(self) >=
                    duration('10s')
              sinks:
                description: Sinks are up to eight receivers, which are told when
                  the result changes.
                items:
                  description: Sink is a receiver of messages.
                  properties:
                    name:
                      description: Name identifies the sink in the status.
                      maxLength: 63
                      minLength: 1
                      type: string
                    secretRef:
                      description: SecretRef names a Secret with the sink's `address`.
                      properties:
                        group:
                          default: ""
                          enum:
                          - ""
                          type: string
                        kind:
                          default: Secret
                          enum:
                          - Secret
                          type: string
                        name:
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                    type:
                      description: Type says what kind of receiver it is.
                      enum:
                      - slack
                      - teams
                      - alertmanager
                      - webhook
                      type: string
                  required:
                  - name
                  - secretRef
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              targetRef:
                description: TargetRef names a running GitTarget in the same namespace.
                properties:
                  group:
                    default: configbutler.ai
                    enum:
                    - configbutler.ai
                    type: string
                  kind:
                    default: GitTarget
                    enum:
                    - GitTarget
                    type: string
                  name:
                    minLength: 1
                    type: string
                required:
                - name
                type: object
            required:
            - targetRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: DriftCheckStatus says what the last check found, and who
              knows of it.
            properties:
              conditions:
                description: Conditions always include Ready, Reconciling and Stalled.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lastHandledReconcileAt:
                description: |-
                  LastHandledReconcileAt is the last value of the annotation `reconcile.fluxcd.io/requestedAt` for which a check
                  has ended.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that the conditions
                  describe.
                format: int64
                type: integer
              result:
                description: |-
                  Result is what the last check found: a count for each state, a `sample` of up to ten objects, the `commit`
                  that was compared, and a `hash` that changes when the differences do. It is absent unless that check finished.
                properties:
                  changed:
                    description: Changed counts the objects that differ from their
                      documents.
                    format: int32
                    type: integer
                  commit:
                    description: Commit is the commit that was compared.
                    type: string
                  extra:
                    description: Extra counts the objects that only the cluster has.
                    format: int32
                    type: integer
                  hash:
                    description: Hash changes when the set of differences does, and
                      is empty if there are none.
                    type: string
                  missing:
                    description: Missing counts the objects that only Git has.
                    format: int32
                    type: integer
                  sample:
                    description: Sample names up to ten of those objects, each with
                      up to five field paths and no values.
                    items:
                      description: Difference is one object on which the cluster and
                        Git are not known to agree.
                      properties:
                        fields:
                          description: Fields are the paths of the first fields that
                            differ. They hold no values.
                          items:
                            type: string
                          maxItems: 5
                          type: array
                        group:
                          type: string
                        kind:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                        state:
                          enum:
                          - Changed
                          - Missing
                          - Extra
                          - Unverified
                          type: string
                      required:
                      - kind
                      - name
                      - state
                      type: object
                    maxItems: 10
                    type: array
                  time:
                    description: Time is when the check finished.
                    format: date-time
                    type: string
                  unverified:
                    description: Unverified counts the objects whose document cannot
                      be compared.
                    format: int32
                    type: integer
                required:
                - changed
                - commit
                - extra
                - missing
                - time
                - unverified
                type: object
              sinks:
                description: Sinks says what each sink was last sent (`sentHash`,
                  `sentTime`), and why it fails (`error`, `retryTime`).
                items:
                  description: SinkStatus is what a sink was last sent, so that a
                    restart does not send it again.
                  properties:
                    error:
                      description: Error is why the sink cannot be used, or why the
                        last delivery failed.
                      type: string
                    name:
                      type: string
                    retryTime:
                      description: RetryTime is the earliest time for another attempt.
                      format: date-time
                      type: string
                    sentHash:
                      description: SentHash is the drift that the sink knows of, and
                        is empty once that has cleared.
                      type: string
                    sentTime:
                      format: date-time
                      type: string
                    type:
                      type: string
                  required:
                  - name
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
