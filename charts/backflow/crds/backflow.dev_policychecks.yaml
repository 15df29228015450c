---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: policychecks.backflow.dev
spec:
  group: backflow.dev
  names:
    kind: PolicyCheck
    listKind: PolicyCheckList
    plural: policychecks
    singular: policycheck
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Passed")].status
      name: Passed
      type: string
    - jsonPath: .status.targets.selected
      name: Targets
      type: integer
    - jsonPath: .status.counts.findings
      name: Findings
      type: integer
    - jsonPath: .status.counts.unknown
      name: Unknown
      type: integer
    - jsonPath: .status.counts.excepted
      name: Excepted
      type: integer
    - jsonPath: .status.conditions[?(@.type=="SinksReady")].status
      name: Sinks
      type: string
    - jsonPath: .status.conditions[?(@.type=="Passed")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: PolicyCheck judges the objects that some GitTargets mirror, as
          they change.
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
            description: PolicyCheckSpec says which targets to judge, by which checks,
              and whom to tell.
            properties:
              checks:
                description: Checks are up to 16 entries, each with one of the fields
                  below. Only `policyRef` may be used more than once.
                items:
                  description: Check is one check of a PolicyCheck.
                  properties:
                    images:
                      description: Images judges the image of every container.
                      properties:
                        allowedRegistries:
                          description: AllowedRegistries are hosts, each with an optional
                            path, such as `ghcr.io/acme`. Without them, all are allowed.
                          items:
                            maxLength: 255
                            minLength: 1
                            type: string
                          maxItems: 64
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: set
                        forbidLatest:
                          description: ForbidLatest finds images that have the tag
                            `latest`, or no tag, and no digest.
                          type: boolean
                        requireDigest:
                          description: RequireDigest finds images that have no digest.
                          type: boolean
                      type: object
                      x-kubernetes-validations:
                      - message: set allowedRegistries, requireDigest or forbidLatest,
                          or the check finds nothing
                        rule: has(self.allowedRegistries) || has(self.requireDigest)
                          && self.requireDigest || has(self.forbidLatest) && self.forbidLatest
                    podSecurity:
                      description: PodSecurity judges the Pod template of every workload
                        by a Pod Security Standard.
                      properties:
                        level:
                          description: Level is the standard.
                          enum:
                          - privileged
                          - baseline
                          - restricted
                          type: string
                        version:
                          default: latest
                          description: Version is the release of Kubernetes whose
                            standard applies, such as `v1.34`.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: version must be latest or a release such as v1.34
                            rule: self.matches('^(latest|v?1[.](0|[1-9][0-9]*))$')
                      required:
                      - level
                      type: object
                    policyRef:
                      description: |-
                        PolicyRef runs the ValidatingAdmissionPolicies in the ConfigMap `name` of the same namespace. It reads all of
                        its entries, or only the one named by `key`.
                      properties:
                        key:
                          description: Key is the one entry of the ConfigMap to read.
                            Without it, all are read.
                          maxLength: 253
                          type: string
                        name:
                          description: Name is that of a ConfigMap in the same namespace.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: name must be that of a ConfigMap in the same
                              namespace
                            rule: self.matches('^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$')
                      required:
                      - name
                      type: object
                    references:
                      description: 'References finds objects that name one which does
                        not exist. Write it as `references: {}`.'
                      type: object
                    upgrade:
                      description: Upgrade finds objects that were last written in
                        an API version which a release of Kubernetes no longer serves.
                      properties:
                        to:
                          description: To is the release, such as `v1.37`.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: to must be a release of Kubernetes, such as v1.37
                            rule: self.matches('^v?1[.][0-9]+([.][0-9]+)?$')
                      required:
                      - to
                      type: object
                  type: object
                  x-kubernetes-validations:
                  - message: 'set exactly one of podSecurity, policyRef, references,
                      images and upgrade; write references as references: {}'
                    rule: '[has(self.podSecurity), has(self.policyRef), has(self.references),
                      has(self.images), has(self.upgrade)].exists_one(set, set)'
                maxItems: 16
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: only policyRef may be used more than once; make another
                    PolicyCheck for the second
                  rule: self.filter(c, has(c.podSecurity)).size() <= 1 && self.filter(c,
                    has(c.references)).size() <= 1 && self.filter(c, has(c.images)).size()
                    <= 1 && self.filter(c, has(c.upgrade)).size() <= 1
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
              exceptions:
                description: Exceptions are up to 256 entries that accept findings
                  for a time. A finding must match every field that is set.
                items:
                  description: PolicyException accepts the findings that match it,
                    until it expires.
                  properties:
                    check:
                      description: Check is the one whose findings are accepted.
                      enum:
                      - podSecurity
                      - policyRef
                      - references
                      - images
                      - upgrade
                      type: string
                    cluster:
                      description: Cluster is the name of the target's ClusterProvider.
                      maxLength: 253
                      minLength: 1
                      type: string
                    expires:
                      description: |-
                        Expires is when the exception ends: a time such as `2027-03-01T12:00:00Z`, or a date, which means its start
                        in UTC.
                      maxLength: 35
                      type: string
                      x-kubernetes-validations:
                      - message: expires must be a date such as 2027-03-01, or a time
                          such as 2027-03-01T12:00:00Z
                        rule: self.matches('^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])(T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?(Z|[+-][0-9]{2}:[0-9]{2}))?$')
                    kind:
                      description: Kind is the object's, such as `Deployment` or `Deployment.apps`.
                      maxLength: 317
                      minLength: 1
                      type: string
                    name:
                      description: Name is the object's.
                      maxLength: 253
                      minLength: 1
                      type: string
                    namespace:
                      description: Namespace is the object's. A Namespace counts as
                        being in itself.
                      maxLength: 63
                      minLength: 1
                      type: string
                    reason:
                      description: Reason says why the findings are accepted.
                      maxLength: 400
                      type: string
                      x-kubernetes-validations:
                      - message: give a reason for the exception
                        rule: self.trim() != ''
                    rule:
                      description: Rule is a finding's rule. Here and in `cluster`,
                        `namespace` and `name`, `*` stands for any text.
                      maxLength: 512
                      minLength: 1
                      type: string
                  required:
                  - expires
                  - reason
                  type: object
                  x-kubernetes-validations:
                  - message: an exception would accept every finding; set check, rule,
                      cluster, kind, namespace or name
                    rule: has(self.check) || has(self.rule) || has(self.cluster) ||
                      has(self.kind) || has(self.__namespace__) || has(self.name)
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              sinks:
                description: Sinks are up to eight receivers, which are told when
                  a finding appears and when it clears.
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
            - checks
            type: object
          status:
            default:
              observedGeneration: -1
            description: PolicyCheckStatus counts what the checks find. It does not
              grow with the number of targets or findings.
            properties:
              checks:
                description: Checks has the `findings`, `excepted` and `unknown` of
                  each type of check.
                items:
                  description: CheckCounts sums up the results of one type of check.
                  properties:
                    excepted:
                      description: Excepted counts the findings that an exception
                        accepts.
                      format: int64
                      type: integer
                    findings:
                      description: Findings counts those that no exception accepts.
                      format: int64
                      type: integer
                    name:
                      type: string
                    unknown:
                      description: Unknown counts the times that a check could not
                        judge an object or a file.
                      format: int64
                      type: integer
                  required:
                  - excepted
                  - findings
                  - name
                  - unknown
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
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
              counts:
                description: |-
                  Counts has the numbers of `objects` in the checked targets, of `findings`, of findings that are `excepted`, and
                  of results that are `unknown` because a check could not run.
                properties:
                  excepted:
                    description: Excepted counts the findings that an exception accepts.
                    format: int64
                    type: integer
                  findings:
                    description: Findings counts those that no exception accepts.
                    format: int64
                    type: integer
                  objects:
                    format: int64
                    type: integer
                  unknown:
                    description: Unknown counts the times that a check could not judge
                      an object or a file.
                    format: int64
                    type: integer
                required:
                - excepted
                - findings
                - objects
                - unknown
                type: object
              expiredExceptions:
                description: ExpiredExceptions counts the exceptions that no longer
                  apply.
                format: int32
                type: integer
              nextExpiryTime:
                description: NextExpiryTime is when the next exception ends.
                format: date-time
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that the conditions
                  describe.
                format: int64
                type: integer
              sample:
                description: Sample has up to ten findings, each with its cluster,
                  object, field, rule, commit and author.
                items:
                  description: PolicyFinding is one place where an object breaks a
                    rule. It holds no value of a sensitive object.
                  properties:
                    author:
                      description: Author is that of the commit. It is empty if the
                        commit names nobody.
                      type: string
                    check:
                      type: string
                    cluster:
                      type: string
                    commit:
                      description: Commit brought the finding in. It is empty while
                        that is not known.
                      type: string
                    field:
                      type: string
                    group:
                      type: string
                    kind:
                      type: string
                    message:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                    rule:
                      type: string
                    target:
                      type: string
                  required:
                  - check
                  - cluster
                  - kind
                  - name
                  - rule
                  - target
                  type: object
                maxItems: 10
                type: array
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
                description: |-
                  Targets counts the GitTargets that are `selected`, those of them that are `checked`, and those that are
                  `failing`, which means that they have a finding.
                properties:
                  checked:
                    description: Checked counts the targets whose folder has been
                      judged, and can still be read.
                    format: int32
                    type: integer
                  failing:
                    description: Failing counts the checked targets that have a finding.
                    format: int32
                    type: integer
                  selected:
                    format: int32
                    type: integer
                required:
                - checked
                - failing
                - selected
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
