---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: clusterwatchrules.configbutler.ai
spec:
  group: configbutler.ai
  names:
    kind: ClusterWatchRule
    listKind: ClusterWatchRuleList
    plural: clusterwatchrules
    singular: clusterwatchrule
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.targetRef.name
      name: Target
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.streams.summary
      name: Streams
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha3
    schema:
      openAPIV3Schema:
        description: ClusterWatchRule selects cluster-scoped objects for a GitTarget.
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
            description: ClusterWatchRuleSpec says what to mirror, and into which
              target.
            properties:
              rules:
                description: Rules are items as in a WatchRule, without `sourceNamespace`.
                  Their deprecated `scope` can only be `Cluster`.
                items:
                  description: ClusterResourceRule selects objects of cluster-scoped
                    types.
                  properties:
                    apiGroups:
                      description: 'APIGroups narrows the names: `""` is core and
                        `*` is all. Without it, each name must exist in only one group.'
                      items:
                        type: string
                      type: array
                    apiVersions:
                      description: |-
                        APIVersions are the versions to watch: the preferred one if omitted, and all with `*`. Of several, the most
                        preferred is written, unless the file's path has the version.
                      items:
                        type: string
                      type: array
                    exclude:
                      description: Exclude lists types that this item's `*` leaves
                        out, each as `resource` or `group/resource`.
                      items:
                        pattern: ^([^/*]*/)?[^/*]+$
                        type: string
                      type: array
                    objectSelector:
                      description: |-
                        ObjectSelector matches the labels of objects. An object that stops
                        matching every rule counts as deleted.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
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
                    operations:
                      description: Operations are the live changes to mirror, all
                        if omitted.
                      items:
                        description: Operation is a kind of live change.
                        enum:
                        - CREATE
                        - UPDATE
                        - DELETE
                        - '*'
                        type: string
                      type: array
                    resources:
                      description: |-
                        Resources are plural names in any letter case, or `*`. Subresources and patterns are refused. In a WatchRule,
                        `helmreleases.backflow.dev` selects Helm's releases, which `*` never does.
                      items:
                        pattern: ^(\*|[^/*]+)$
                        type: string
                      minItems: 1
                      type: array
                    scope:
                      default: Cluster
                      description: |-
                        Scope is deprecated, and can only be Cluster. Use a WatchRule for
                        namespaced types.
                      enum:
                      - Cluster
                      type: string
                  required:
                  - resources
                  type: object
                minItems: 1
                type: array
              targetRef:
                description: |-
                  TargetRef names a GitTarget, by `namespace` and `name`. Its ClusterProvider must admit that namespace through
                  `allowedNamespaces`.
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
                  namespace:
                    minLength: 1
                    type: string
                required:
                - name
                - namespace
                type: object
            required:
            - rules
            - targetRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: RuleStatus says whether a rule's types are being watched.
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
              observedGeneration:
                description: ObservedGeneration is the generation that the conditions
                  describe.
                format: int64
                type: integer
              streams:
                description: |-
                  Streams counts the rule's types by state, as on a GitTarget. Its `pendingSample` names up to five that are not
                  ready.
                properties:
                  blocked:
                    description: Blocked counts the types that cannot be listed or
                      watched.
                    format: int32
                    type: integer
                  pendingSample:
                    description: PendingSample names a few types that are not ready.
                    items:
                      type: string
                    maxItems: 5
                    type: array
                  ready:
                    description: Ready counts the types that are listed and watched
                      in all of their namespaces.
                    format: int32
                    type: integer
                  replaying:
                    description: Replaying counts the types that are being listed.
                    format: int32
                    type: integer
                  summary:
                    description: Summary is "ready/total".
                    type: string
                  total:
                    description: Total is the number of types selected.
                    format: int32
                    type: integer
                required:
                - blocked
                - ready
                - replaying
                - summary
                - total
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
