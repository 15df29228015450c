---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: gitrestrictions.backflow.dev
spec:
  group: backflow.dev
  names:
    kind: GitRestriction
    listKind: GitRestrictionList
    plural: gitrestrictions
    singular: gitrestriction
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.namespaces
      name: Namespaces
      type: integer
    - jsonPath: .status.refused
      name: Refused
      type: integer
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
        description: |-
          GitRestriction limits where the GitProviders and GitTargets of some namespaces may write, and how much. Where
          several apply to a namespace, all must allow.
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
            description: |-
              GitRestrictionSpec says what the GitProviders and GitTargets of some namespaces may do. A field that is left out
              limits nothing, and an empty list of patterns allows nothing.
            properties:
              allowedBranches:
                description: |-
                  AllowedBranches are patterns of the branches that a GitTarget may write, such as `teams/{namespace}/*`. The
                  branches of its pull requests need no entry.
                items:
                  maxLength: 512
                  minLength: 1
                  type: string
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              allowedPaths:
                description: AllowedPaths are patterns of the folders that a GitTarget
                  may write, such as `teams/{namespace}/**`.
                items:
                  maxLength: 512
                  minLength: 1
                  type: string
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              allowedRepositories:
                description: |-
                  AllowedRepositories are patterns over a repository's host and path, such as `git.example.com/platform/*`. `*`
                  does not match a slash, `**` matches any number of segments, and `{namespace}` is the GitProvider's. They also
                  limit the addresses of the Git host's API.
                items:
                  maxLength: 512
                  minLength: 1
                  type: string
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              maxObjects:
                description: |-
                  MaxObjects is the most objects that the GitTargets of each namespace may mirror together. The oldest targets
                  get their share first.
                format: int32
                minimum: 0
                type: integer
              maxTargets:
                description: MaxTargets is the most GitTargets that each namespace
                  may run. The oldest are kept.
                format: int32
                minimum: 0
                type: integer
              namespaces:
                description: 'Namespaces are the hub namespaces that the restriction
                  applies to. `selector: {}` matches all.'
                properties:
                  names:
                    description: Names are exact namespace names.
                    items:
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    type: array
                    x-kubernetes-list-type: set
                  selector:
                    description: Selector matches the labels of a Namespace.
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
                type: object
                x-kubernetes-validations:
                - message: each of selector.matchExpressions needs the operator In
                    or NotIn with values, or Exists or DoesNotExist with none
                  rule: '!has(self.selector) || !has(self.selector.matchExpressions)
                    || self.selector.matchExpressions.all(e, has(e.values) && size(e.values)
                    > 0 ? e.operator == ''In'' || e.operator == ''NotIn'' : e.operator
                    == ''Exists'' || e.operator == ''DoesNotExist'')'
              requireEncryptionTo:
                description: |-
                  RequireEncryptionTo are recipients that every sealed file must include: age or SSH public keys, or names of KMS
                  keys. A GitTarget that encrypts without one of them is refused.
                items:
                  maxLength: 4096
                  minLength: 1
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              requirePullRequest:
                description: RequirePullRequest refuses a GitTarget without `pullRequest`.
                type: boolean
              requireSigning:
                description: RequireSigning refuses a GitProvider without `commit.signing`.
                type: boolean
            required:
            - namespaces
            type: object
          status:
            default:
              observedGeneration: -1
            description: GitRestrictionStatus says whether the restriction is well-formed,
              and where it applies.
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
              namespaces:
                description: Namespaces counts the namespaces that the restriction
                  applies to.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that the conditions
                  describe.
                format: int64
                type: integer
              refused:
                description: Refused counts the GitProviders and GitTargets that are
                  stalled because of this restriction.
                format: int32
                type: integer
              refusedSample:
                description: RefusedSample names up to five of them.
                items:
                  type: string
                maxItems: 5
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
