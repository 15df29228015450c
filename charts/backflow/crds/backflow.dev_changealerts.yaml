---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: changealerts.backflow.dev
spec:
  group: backflow.dev
  names:
    kind: ChangeAlert
    listKind: ChangeAlertList
    plural: changealerts
    singular: changealert
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.targets
      name: Targets
      type: integer
    - jsonPath: .status.conditions[?(@.type=="SinksReady")].status
      name: Sinks
      type: string
    - jsonPath: .status.lastSentTime
      name: Sent
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ChangeAlert tells people of the changes that reach Git.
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
            description: ChangeAlertSpec says which changes to send, and to whom.
              A change must pass every filter that is set.
            properties:
              authors:
                description: |-
                  Authors are `people`, `unknown`, or patterns for a name or an address, such as `*@example.com`. An entry that
                  starts with `!` leaves out what it matches.
                items:
                  maxLength: 253
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
                x-kubernetes-validations:
                - message: write an author as people, unknown or a pattern such as
                    *@example.com, with at most one ! before it
                  rule: self.all(author, author.matches('^!?[^! ]'))
              clusterSelector:
                description: ClusterSelector keeps only the targets whose ClusterProvider
                  has these labels.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              digestInterval:
                default: 30s
                description: |-
                  DigestInterval is the least time between two messages to a sink, from `1s` to `24h`. What changes meanwhile
                  goes into one digest.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: digestInterval must be a duration from 1s to 24h, such
                    as 1m
                  rule: self.matches('^([0-9]{1,5}[smh])+$') && duration(self) >=
                    duration('1s') && duration(self) <= duration('24h')
              kinds:
                description: Kinds are types as kubectl names them, such as `Deployment`,
                  `cm` or `certificates.cert-manager.io`.
                items:
                  maxLength: 317
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
                x-kubernetes-validations:
                - message: write a kind as Deployment or deployments.apps; to match
                    all, leave kinds out
                  rule: self.all(kind, kind.matches('^[A-Za-z][A-Za-z0-9.-]*$'))
              namespaces:
                description: |-
                  Namespaces are those of the changed objects, where `*` stands for any text. A Namespace counts as being in
                  itself, and other cluster-scoped objects match none.
                items:
                  maxLength: 63
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
                x-kubernetes-validations:
                - message: write a namespace in lower case, as shop or team-*
                  rule: self.all(name, name.matches('^[a-z0-9*-]+$'))
              operations:
                description: Operations are what happened to the objects.
                items:
                  description: ChangeOperation is what happened to an object.
                  enum:
                  - CREATE
                  - UPDATE
                  - DELETE
                  type: string
                maxItems: 3
                type: array
                x-kubernetes-list-type: set
              sinks:
                description: Sinks are one to eight receivers.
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
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              suspend:
                description: Suspend stops the messages. What changes meanwhile, or
                  still waits, is never sent.
                type: boolean
              targetSelector:
                description: TargetSelector matches the labels of GitTargets in the
                  same namespace. Without one, all of them match.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
            required:
            - sinks
            type: object
          status:
            default:
              observedGeneration: -1
            description: ChangeAlertStatus says how far each sink has been told.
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
              lastRewriteTime:
                description: LastRewriteTime is when a branch was last found to have
                  been rewritten.
                format: date-time
                type: string
              lastSentTime:
                description: LastSentTime is when any sink last took a message.
                format: date-time
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that the conditions
                  describe.
                format: int64
                type: integer
              position:
                description: Position is the commit of each branch up to which each
                  sink has been told, in a form that only the hub reads.
                type: string
              sinks:
                description: |-
                  Sinks says how many `messages` each sink has taken and when the last (`sentTime`), and why it fails (`error`,
                  `retryTime`).
                items:
                  description: ChangeSinkStatus is the state of one of a ChangeAlert's
                    sinks.
                  properties:
                    error:
                      description: Error is why the sink cannot be used, or why the
                        last delivery failed.
                      type: string
                    messages:
                      description: Messages counts the messages that the sink has
                        taken.
                      format: int64
                      type: integer
                    name:
                      type: string
                    retryTime:
                      description: RetryTime is the earliest time for another attempt.
                      format: date-time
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
              targets:
                description: Targets counts the GitTargets whose changes are sent.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
