---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: fleetmirrors.backflow.dev
spec:
  group: backflow.dev
  names:
    kind: FleetMirror
    listKind: FleetMirrorList
    plural: fleetmirrors
    singular: fleetmirror
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.target.path
      name: Path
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
      name: Mirrored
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
        description: FleetMirror makes and owns a GitTarget and its rules for each
          cluster that it matches.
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
            description: FleetMirrorSpec is a GitTarget and its rules, for many clusters.
            properties:
              clusterRules:
                description: ClusterRules are the items of each cluster's ClusterWatchRule.
                  At least one of the two lists is required.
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
                type: array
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
              namespace:
                description: Namespace is the hub namespace for the targets and rules.
                  It holds the GitProvider.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              rules:
                description: Rules are the items of each cluster's WatchRule.
                items:
                  description: NamespacedResourceRule selects objects of namespaced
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
                    sourceNamespace:
                      description: |-
                        SourceNamespace is the namespace to read, or `*` for all that the rule may read. It defaults to the one named
                        like the rule's own.
                      maxLength: 63
                      pattern: ^(\*|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                      type: string
                  required:
                  - resources
                  type: object
                type: array
              target:
                description: |-
                  Target is a GitTarget's spec without `clusterProviderRef`. In its `path` and `branch`, `{cluster}` is the
                  ClusterProvider's name, and `{label:KEY}` is the value of its label.
                properties:
                  allowedSourceNamespaces:
                    description: |-
                      AllowedSourceNamespaces are all the source namespaces that WatchRules may mirror here, so it must admit a
                      rule's own too. Without it, a rule gets its namespace's grant, or else the namespace named like its own. It
                      never widens a grant.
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
                  appliedBy:
                    description: |-
                      AppliedBy names the tool that applies the folder to the cluster. Git is the truth then, and only the fields
                      that someone else changed are written.
                    enum:
                    - Flux
                    - ArgoCD
                    type: string
                  applierManagers:
                    description: |-
                      ApplierManagers are the applier's field managers besides `kustomize-controller`, `helm-controller` and
                      `argocd-controller`. It needs `appliedBy`.
                    items:
                      maxLength: 128
                      minLength: 1
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                  branch:
                    description: Branch may hold {cluster} and {label:KEY}.
                    maxLength: 1024
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: the only variables are {cluster} and {label:KEY}
                      rule: self.matches('^([^{}]|[{](cluster|label:[^{}]+)[}])*$')
                  encryption:
                    description: Encryption says how Secrets are encrypted. Without
                      it, none is written.
                    properties:
                      age:
                        description: Age encrypts to age keys.
                        properties:
                          enabled:
                            default: false
                            description: Enabled turns on encryption to age keys.
                              The other age settings have no effect without it.
                            type: boolean
                          recipients:
                            description: Recipients are the age keys that can decrypt.
                            properties:
                              extractFromSecret:
                                default: false
                                description: ExtractFromSecret adds the public half
                                  of every key in the Secret. It needs `secretRef`.
                                type: boolean
                              generateWhenMissing:
                                default: false
                                description: |-
                                  GenerateWhenMissing adds a key to the Secret if it has none, and creates the Secret if need be. The key is a
                                  recipient only with `extractFromSecret`.
                                type: boolean
                              publicKeys:
                                description: PublicKeys are age (`age1...`) or SSH
                                  public keys. The recipients of age plugins are refused.
                                items:
                                  type: string
                                type: array
                            type: object
                        type: object
                      kms:
                        description: |-
                          KMS encrypts to keys in a key management service. The hub uses its own identity for them, so its operator
                          must allow each key for the target's namespace, with `--kms-allowed-keys`.
                        properties:
                          aws:
                            description: AWS lists keys in AWS KMS, as `arn:aws:kms:REGION:ACCOUNT:key/ID`
                              or `arn:aws:kms:REGION:ACCOUNT:alias/NAME`.
                            items:
                              maxLength: 512
                              pattern: ^arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:(key|alias)(/\w[\w.-]*)+$
                              type: string
                            maxItems: 8
                            type: array
                          azure:
                            description: Azure lists keys in Azure Key Vault, as `https://HOST/keys/NAME/VERSION`.
                            items:
                              maxLength: 512
                              pattern: ^https://[^/@]+/keys/\w[\w.-]*/\w[\w.-]*$
                              type: string
                            maxItems: 8
                            type: array
                          gcp:
                            description: GCP lists keys in Google Cloud KMS, as `projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/NAME`.
                            items:
                              maxLength: 512
                              pattern: ^projects/[^/]+/locations/[^/]+/keyRings/[^/]+/cryptoKeys/[^/]+$
                              type: string
                            maxItems: 8
                            type: array
                          vault:
                            description: Vault lists keys in a transit engine of HashiCorp
                              Vault, as `https://HOST/v1/ENGINE/keys/NAME`.
                            items:
                              maxLength: 512
                              pattern: ^https?://[^/@]+/v1(/\w[\w.-]*)+/keys/\w[\w.-]*$
                              type: string
                            maxItems: 8
                            type: array
                        type: object
                      provider:
                        default: sops
                        description: Provider is the file format. The only one is
                          `sops`.
                        enum:
                        - sops
                        type: string
                      secretRef:
                        description: SecretRef names a Secret in the target's namespace
                          that holds age keys, in entries named `*.agekey`.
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
                    type: object
                  ignoreFields:
                    description: |-
                      IgnoreFields are the fields that are left out of new files and left alone in existing ones. Each item needs
                      `paths` or `managers`.
                    items:
                      description: IgnoreFields picks fields of one kind.
                      properties:
                        group:
                          description: 'Group is the API group: empty for core, `*`
                            for any.'
                          type: string
                        kind:
                          description: 'Kind is the kind: empty or `*` for any. With
                            no group and no kind, the item covers every object.'
                          type: string
                        managers:
                          description: Managers are field managers. Every field that
                            one of them owns is ignored.
                          items:
                            minLength: 1
                            type: string
                          type: array
                        paths:
                          description: Paths are JSON pointers, in which `*` is any
                            list item and `~1` is a slash in a key.
                          items:
                            pattern: ^/.+
                            type: string
                          type: array
                      type: object
                      x-kubernetes-validations:
                      - message: set paths, managers or both
                        rule: has(self.paths) || has(self.managers)
                    type: array
                  path:
                    description: Path may hold {cluster} and {label:KEY}.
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
                  placement:
                    description: Placement says where new documents go.
                    properties:
                      byType:
                        additionalProperties:
                          type: string
                        description: ByType holds path templates for new documents,
                          under keys such as `v1/configmaps` and `apps/v1/deployments`.
                        type: object
                      default:
                        description: Default is the path template for all other types.
                        type: string
                    type: object
                  providerRef:
                    description: ProviderRef names the repository.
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
                  prune:
                    description: Prune says when documents are removed.
                    properties:
                      mode:
                        default: OnEvent
                        description: |-
                          Mode says when the document of a deleted object is removed: never, when the hub saw the delete, or also when a
                          snapshot lacks the object.
                        enum:
                        - Never
                        - OnEvent
                        - Always
                        type: string
                    type: object
                  pullRequest:
                    description: PullRequest turns changes into pull requests against
                      `branch`, and nothing is pushed to that. `{}` is enough.
                    properties:
                      draft:
                        description: Draft opens each new request as a draft.
                        type: boolean
                      labels:
                        description: Labels are the labels for each new request.
                        items:
                          maxLength: 255
                          minLength: 1
                          type: string
                        maxItems: 20
                        type: array
                        x-kubernetes-list-type: set
                      reviewers:
                        description: Reviewers are the users who are asked to review
                          each new request, as the Git host names them.
                        items:
                          maxLength: 255
                          minLength: 1
                          type: string
                        maxItems: 20
                        type: array
                        x-kubernetes-list-type: set
                    type: object
                  suspend:
                    description: Suspend stops the mirror. Resuming takes a fresh
                      snapshot.
                    type: boolean
                required:
                - branch
                - path
                - providerRef
                type: object
                x-kubernetes-validations:
                - message: applierManagers needs appliedBy; set it to Flux or ArgoCD
                  rule: '!has(self.applierManagers) || size(self.applierManagers)
                    == 0 || has(self.appliedBy)'
            required:
            - clusters
            - namespace
            - target
            type: object
            x-kubernetes-validations:
            - message: set rules, clusterRules or both
              rule: has(self.rules) && size(self.rules) > 0 || has(self.clusterRules)
                && size(self.clusterRules) > 0
          status:
            default:
              observedGeneration: -1
            description: FleetStatus counts the clusters that an object matches.
            properties:
              clusters:
                description: Clusters counts the clusters that match.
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
              observedGeneration:
                description: ObservedGeneration is the generation that the conditions
                  describe.
                format: int64
                type: integer
              openPullRequests:
                description: |-
                  OpenPullRequests counts the open pull requests of a FleetMirror's targets. One that several clusters share counts
                  once. A ClusterGroup has none.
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
