---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: gittargets.configbutler.ai
spec:
  group: configbutler.ai
  names:
    kind: GitTarget
    listKind: GitTargetList
    plural: gittargets
    singular: gittarget
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterProviderRef.name
      name: Cluster
      type: string
    - jsonPath: .spec.branch
      name: Branch
      type: string
    - jsonPath: .spec.path
      name: Path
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
    - jsonPath: .status.lastPushTime
      name: Pushed
      type: date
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
        description: GitTarget mirrors one cluster into one folder of a branch.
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
            description: GitTargetSpec ties one source cluster to one folder.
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
                description: Branch is the branch to write. A missing one starts from
                  the remote's default branch. It cannot be changed.
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: branch is immutable; create another GitTarget
                  rule: self == oldSelf
              clusterProviderRef:
                default:
                  name: default
                description: ClusterProviderRef names the source's ClusterProvider,
                  `default` if omitted. It cannot be changed.
                properties:
                  group:
                    default: configbutler.ai
                    enum:
                    - configbutler.ai
                    type: string
                  kind:
                    default: ClusterProvider
                    enum:
                    - ClusterProvider
                    type: string
                  name:
                    minLength: 1
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: clusterProviderRef is immutable; create another GitTarget
                  rule: self == oldSelf
              encryption:
                description: Encryption says how Secrets are encrypted. Without it,
                  none is written.
                properties:
                  age:
                    description: Age encrypts to age keys.
                    properties:
                      enabled:
                        default: false
                        description: Enabled turns on encryption to age keys. The
                          other age settings have no effect without it.
                        type: boolean
                      recipients:
                        description: Recipients are the age keys that can decrypt.
                        properties:
                          extractFromSecret:
                            default: false
                            description: ExtractFromSecret adds the public half of
                              every key in the Secret. It needs `secretRef`.
                            type: boolean
                          generateWhenMissing:
                            default: false
                            description: |-
                              GenerateWhenMissing adds a key to the Secret if it has none, and creates the Secret if need be. The key is a
                              recipient only with `extractFromSecret`.
                            type: boolean
                          publicKeys:
                            description: PublicKeys are age (`age1...`) or SSH public
                              keys. The recipients of age plugins are refused.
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
                    description: Provider is the file format. The only one is `sops`.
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
                      description: 'Group is the API group: empty for core, `*` for
                        any.'
                      type: string
                    kind:
                      description: 'Kind is the kind: empty or `*` for any. With no
                        group and no kind, the item covers every object.'
                      type: string
                    managers:
                      description: Managers are field managers. Every field that one
                        of them owns is ignored.
                      items:
                        minLength: 1
                        type: string
                      type: array
                    paths:
                      description: Paths are JSON pointers, in which `*` is any list
                        item and `~1` is a slash in a key.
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
                description: Path is the folder, relative to the repository's root,
                  which is `.`. It cannot be changed.
                maxLength: 4096
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: path is immutable; create another GitTarget
                  rule: self == oldSelf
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
                    description: ByType holds path templates for new documents, under
                      keys such as `v1/configmaps` and `apps/v1/deployments`.
                    type: object
                  default:
                    description: Default is the path template for all other types.
                    type: string
                type: object
              providerRef:
                description: ProviderRef names the GitProvider. It cannot be changed.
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
                x-kubernetes-validations:
                - message: providerRef is immutable; create another GitTarget
                  rule: self == oldSelf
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
                    description: Reviewers are the users who are asked to review each
                      new request, as the Git host names them.
                    items:
                      maxLength: 255
                      minLength: 1
                      type: string
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: set
                type: object
              suspend:
                description: Suspend stops the mirror. Resuming takes a fresh snapshot.
                type: boolean
            required:
            - branch
            - path
            - providerRef
            type: object
            x-kubernetes-validations:
            - message: applierManagers needs appliedBy; set it to Flux or ArgoCD
              rule: '!has(self.applierManagers) || size(self.applierManagers) == 0
                || has(self.appliedBy)'
          status:
            default:
              observedGeneration: -1
            description: GitTargetStatus says how far the folder is up to date with
              the cluster.
            properties:
              clusterID:
                description: ClusterID is the UID of the source's `kube-system` Namespace,
                  which identifies the cluster.
                type: string
              clusterServer:
                description: ClusterServer is a hash of the address at which that
                  cluster was last seen.
                type: string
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
              heldBackPullRequests:
                description: HeldBackPullRequests counts the requests that wait, because
                  the target has 20 open ones.
                format: int32
                type: integer
              helmRendered:
                description: |-
                  HelmRendered has the `count` of objects that have no file because a Helm chart renders them, and a `sample` of
                  five. It needs `appliedBy`.
                properties:
                  count:
                    description: Count is their number.
                    format: int32
                    type: integer
                  sample:
                    description: Sample names a few.
                    items:
                      type: string
                    maxItems: 5
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - count
                type: object
              lastCommit:
                description: |-
                  LastCommit is the target's last commit or, if it needed none, the commit that it matched. With
                  `pullRequest`, it is the head of `branch` when the target last started.
                type: string
              lastHandledReconcileAt:
                description: |-
                  LastHandledReconcileAt is the last value of the annotation `reconcile.fluxcd.io/requestedAt` that the hub
                  acted on.
                type: string
              lastPushTime:
                description: LastPushTime is when a commit of this target last reached
                  the remote, on any branch.
                format: date-time
                type: string
              layout:
                description: Layout says whether the folder has a kustomization file.
                enum:
                - Plain
                - Kustomize
                type: string
              objects:
                description: Objects counts the objects that the rules select. It
                  is set only under a GitRestriction's `maxObjects`.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that the conditions
                  describe.
                format: int64
                type: integer
              pullRequests:
                description: |-
                  PullRequests are the open requests, oldest first, and then a few that have ended. Each has `number`, `url`,
                  `author`, `state` and `branch`, and may have `noLongerLive` and a `problem`.
                items:
                  description: PullRequest is one pull request of a target.
                  properties:
                    author:
                      description: Author made the changes. It is empty without attribution.
                      type: string
                    branch:
                      description: Branch is the branch that it asks to merge.
                      type: string
                    noLongerLive:
                      description: NoLongerLive is true if the cluster no longer has
                        what the open request proposes.
                      type: boolean
                    number:
                      description: Number is the one that the Git host gave it.
                      format: int64
                      type: integer
                    problem:
                      description: Problem is what a person has to do about the request,
                        if anything.
                      type: string
                    state:
                      description: State is `Open`, `Merged` or `Closed`. A squash
                        and a rebase count as merged.
                      enum:
                      - Open
                      - Merged
                      - Closed
                      type: string
                    url:
                      description: URL is the address of its web page.
                      type: string
                  required:
                  - number
                  - state
                  type: object
                maxItems: 30
                type: array
                x-kubernetes-list-type: atomic
              retention:
                description: |-
                  Retention counts, in `retainedDocuments`, the documents that were kept although their object is gone. It is
                  absent before the first snapshot, and with `appliedBy` or `pullRequest`.
                properties:
                  mode:
                    description: Mode is the prune mode under which they were kept.
                    enum:
                    - Never
                    - OnEvent
                    - Always
                    type: string
                  observedTime:
                    description: ObservedTime is when they were counted.
                    format: date-time
                    type: string
                  retainedDocuments:
                    description: RetainedDocuments is their number.
                    format: int32
                    type: integer
                required:
                - mode
                - observedTime
                - retainedDocuments
                type: object
              sensitiveResources:
                description: |-
                  SensitiveResources are the types that the hub writes encrypted or not at all. The commands read it with
                  `--target`.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              skipped:
                description: Skipped has the `count` of objects that could not be
                  written, and a `sample` of five with their causes.
                properties:
                  count:
                    description: Count is their number.
                    format: int32
                    type: integer
                  sample:
                    description: Sample names a few, each with its cause.
                    items:
                      type: string
                    maxItems: 5
                    type: array
                required:
                - count
                type: object
              streams:
                description: |-
                  Streams counts the selected types by state: `total`, `ready`, `replaying` (being listed) and `blocked`, with a
                  `summary` such as `3/4`.
                properties:
                  blocked:
                    description: Blocked counts the types that cannot be listed or
                      watched.
                    format: int32
                    type: integer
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
              unrecorded:
                description: |-
                  Unrecorded has the `count` of hand edits that were not written, and a `sample` of the newest 20. Each has
                  `object`, `field`, `reason`, `message`, `user` and `time`.
                properties:
                  count:
                    description: Count is their number.
                    format: int32
                    type: integer
                  sample:
                    description: Sample has the newest ones, newest first.
                    items:
                      description: UnrecordedEdit says why one hand edit was not written.
                        It holds no value of the object.
                      properties:
                        field:
                          description: Field is the path of the field. It is empty
                            if the object was created or deleted.
                          type: string
                        message:
                          description: Message gives the cause, and what to do.
                          type: string
                        object:
                          description: Object is the kind, the namespace and the name.
                          type: string
                        reason:
                          description: Reason is one word for the cause, such as `Conflict`.
                          type: string
                        time:
                          description: Time is when the edit was made, if that is
                            known.
                          format: date-time
                          type: string
                        user:
                          description: User made the edit. It is empty without attribution.
                          type: string
                      required:
                      - message
                      - object
                      - reason
                      type: object
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - count
                type: object
              unverified:
                description: |-
                  Unverified counts the documents that cannot be compared, because others encrypted them or wrote them in
                  another API version.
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
