---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: fleetrestores.backflow.dev
spec:
  group: backflow.dev
  names:
    kind: FleetRestore
    listKind: FleetRestoreList
    plural: fleetrestores
    singular: fleetrestore
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.source.path
      name: Path
      type: string
    - jsonPath: .spec.mode
      name: Mode
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.clusters.desired
      name: Clusters
      type: integer
    - jsonPath: .status.clusters.ready
      name: Current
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
        description: FleetRestore keeps clusters equal to a folder in Git.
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
            description: FleetRestoreSpec says which clusters are kept equal to which
              folder.
            properties:
              clusters:
                description: Clusters picks the clusters that match any item. Within
                  an item, every field that is set must match.
                items:
                  description: ClusterMatch matches the clusters that fit every field
                    that it sets.
                  properties:
                    clusterGroup:
                      description: ClusterGroup is the name of a ClusterGroup.
                      minLength: 1
                      type: string
                    clusterName:
                      description: ClusterName is the name of a ClusterProvider. One
                        that does not exist yet is not counted.
                      minLength: 1
                      type: string
                    clusterSelector:
                      description: ClusterSelector matches the labels of ClusterProviders.
                        `{}` matches all.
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
                  - message: 'set clusterSelector, clusterGroup or clusterName; clusterSelector:
                      {} matches all'
                    rule: has(self.clusterSelector) || has(self.clusterGroup) || has(self.clusterName)
                maxItems: 1000
                minItems: 1
                type: array
              decryption:
                description: Decryption opens the folder's encrypted files.
                properties:
                  secretRef:
                    description: SecretRef names a Secret in `source.namespace` that
                      holds age keys, in entries named `*.agekey`.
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
                required:
                - secretRef
                type: object
              delay:
                description: Delay makes the clusters follow the folder as it was
                  that long ago, at most `720h`.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: delay must be a duration of at most 720h, such as 30m
                  rule: self.matches('^([0-9]{1,5}[smh])+$') && duration(self) <=
                    duration('720h')
              interval:
                default: 5m
                description: |-
                  Interval is the time from one comparison of a whole cluster to the next, at least `1s`. A new commit does not
                  wait for it.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: interval must be a duration of at least 1s, such as 5m
                  rule: self.matches('^([0-9]{1,5}[smh])+$') && duration(self) >=
                    duration('1s')
              map:
                description: Map rewrites what differs between clusters, from the
                  folder's value to the cluster's.
                properties:
                  hosts:
                    additionalProperties:
                      type: string
                    description: Hosts replaces host names.
                    maxProperties: 256
                    type: object
                  ingressClasses:
                    additionalProperties:
                      type: string
                    description: IngressClasses renames ingress classes.
                    maxProperties: 256
                    type: object
                  registries:
                    additionalProperties:
                      type: string
                    description: Registries replaces the registry of images.
                    maxProperties: 256
                    type: object
                  storageClasses:
                    additionalProperties:
                      type: string
                    description: StorageClasses renames storage classes.
                    maxProperties: 256
                    type: object
                type: object
              maxUnavailable:
                anyOf:
                - type: integer
                - type: string
                default: 1
                description: |-
                  MaxUnavailable is how many clusters change at a time, as a number or a percentage such as `10%`. A cluster
                  that fails stops the rest.
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: maxUnavailable must be at least 1, or a percentage from
                    1% to 100%
                  rule: 'type(self) == int ? self >= 1 : self.matches(''^([1-9][0-9]?|100)%$'')'
              mode:
                default: Apply
                description: Mode is `Apply` to write to the clusters, or `Rehearse`
                  to only check what a restore would fail on.
                enum:
                - Apply
                - Rehearse
                type: string
              namespaceMap:
                additionalProperties:
                  description: NamespaceName is the name of a namespace.
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  type: string
                description: NamespaceMap renames namespaces, from the folder's name
                  to the cluster's.
                maxProperties: 256
                type: object
                x-kubernetes-validations:
                - message: each key of namespaceMap must be the name of a namespace
                  rule: self.all(k, size(k) <= 63 && k.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'))
              patches:
                description: Patches are up to 64 Kustomize patches. They apply after
                  `map`, and see the folder's namespaces.
                items:
                  description: RestorePatch is an item of a kustomization's patches.
                  properties:
                    patch:
                      description: Patch is a strategic merge patch or a JSON patch,
                        as YAML or JSON. Whoever may read the FleetRestore reads it.
                      maxLength: 65536
                      minLength: 1
                      type: string
                    target:
                      description: |-
                        Target selects the objects by `group`, `version`, `kind`, `namespace`, `name`, `labelSelector` and
                        `annotationSelector`, as in Kustomize. A JSON patch needs it.
                      properties:
                        annotationSelector:
                          description: AnnotationSelector is the same for annotations.
                          type: string
                        group:
                          description: Group is the API group.
                          type: string
                        kind:
                          description: Kind is the object's kind.
                          type: string
                        labelSelector:
                          description: LabelSelector is a selector of labels, as kubectl
                            takes it.
                          type: string
                        name:
                          description: Name is a regular expression for the name.
                          type: string
                        namespace:
                          description: Namespace is a regular expression for the namespace
                            in the folder.
                          type: string
                        version:
                          description: Version is the API version, without the group.
                          type: string
                      type: object
                  required:
                  - patch
                  type: object
                maxItems: 64
                type: array
              prune:
                description: Prune deletes an object that this FleetRestore has applied,
                  once the folder no longer has it.
                type: boolean
              sinks:
                description: |-
                  Sinks are up to eight receivers, which are told when the set of failures changes. Their Secrets are in
                  `source.namespace`.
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
              source:
                description: Source is the folder in Git.
                properties:
                  branch:
                    description: |-
                      Branch is a branch that the GitProvider allows. In it, `{cluster}` is the ClusterProvider's name, and
                      `{label:KEY}` is the value of its label.
                    maxLength: 1024
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: the only variables are {cluster} and {label:KEY}
                      rule: self.matches('^([^{}]|[{](cluster|label:[^{}]+)[}])*$')
                  namespace:
                    description: Namespace is the hub namespace that holds the GitProvider
                      and the Secrets.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  path:
                    description: Path is the folder, relative to the repository's
                      root, which is `.`. It may hold the same variables.
                    maxLength: 4096
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: the only variables are {cluster} and {label:KEY}
                      rule: self.matches('^([^{}]|[{](cluster|label:[^{}]+)[}])*$')
                    - message: path must be relative; drop the leading slash
                      rule: '!self.startsWith(''/'')'
                    - message: path must not contain .. or .git
                      rule: '!self.matches(''(?i)(^|/)([.][.]|[.]git)(/|$)'')'
                  providerRef:
                    description: ProviderRef names the GitProvider.
                    properties:
                      group:
                        default: configbutler.ai
                        enum:
                        - configbutler.ai
                        type: string
                      kind:
                        default: GitProvider
                        enum:
                        - GitProvider
                        type: string
                      name:
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                required:
                - branch
                - namespace
                - path
                - providerRef
                type: object
              suspend:
                description: Suspend stops all reading of the clusters and all writing
                  to them.
                type: boolean
            required:
            - clusters
            - source
            type: object
          status:
            default:
              observedGeneration: -1
            description: FleetRestoreStatus says how far each cluster is.
            properties:
              clusters:
                description: |-
                  Clusters counts the clusters that match. One is ready if it has the commit that is due, or has passed its
                  rehearsal.
                properties:
                  desired:
                    description: Desired is the number of ClusterProviders that match.
                    format: int32
                    type: integer
                  notReadySample:
                    description: NotReadySample names up to five of the others, each
                      with its cause.
                    items:
                      type: string
                    maxItems: 5
                    type: array
                  ready:
                    description: Ready is how many of them are ready.
                    format: int32
                    type: integer
                required:
                - desired
                - ready
                type: object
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
                  LastHandledReconcileAt is the last value of the annotation `reconcile.fluxcd.io/requestedAt` for which every
                  cluster was tried.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that the conditions
                  describe.
                format: int64
                type: integer
              redatedCommits:
                description: |-
                  RedatedCommits says when the hub first saw up to 32 commits whose dates are wrong, so that `spec.delay` holds
                  after a restart.
                items:
                  description: RedatedCommit is a commit that counts from when the
                    hub first saw it.
                  properties:
                    branch:
                      type: string
                    commit:
                      type: string
                    rewritten:
                      description: Rewritten is true if the commit replaced the branch's
                        history.
                      type: boolean
                    time:
                      format: date-time
                      type: string
                  required:
                  - branch
                  - commit
                  - time
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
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
              standbys:
                description: 'Standbys lists up to 100 of the clusters: first those
                  that fail, then those that lag most, then by name.'
                items:
                  description: StandbyStatus is how one cluster of a FleetRestore
                    stands.
                  properties:
                    behindSince:
                      description: BehindSince is when a commit that the cluster still
                        lacks became due. It is absent if there is none.
                      format: date-time
                      type: string
                    cluster:
                      description: Cluster is the ClusterProvider's name.
                      type: string
                    commit:
                      description: |-
                        Commit is the last commit whose objects were all written, or that was rehearsed. One that leaves the folder as
                        it is does not replace it.
                      type: string
                    failure:
                      description: |-
                        Failure is the first thing that fails on the cluster, and names its object if it has one. It holds no value of a
                        sensitive object.
                      type: string
                    lag:
                      description: Lag is the time since then, rounded down, or `0s`.
                        It does not include `spec.delay`.
                      type: string
                    ready:
                      description: Ready is true if the cluster has the commit that
                        is due, or has passed its rehearsal.
                      type: boolean
                    reason:
                      description: Reason is `Succeeded`, or else why the cluster
                        is not ready.
                      type: string
                  required:
                  - cluster
                  - lag
                  - ready
                  - reason
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
