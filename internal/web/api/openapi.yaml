openapi: 3.0.3
info:
  title: Backflow
  version: v1
  description: >-
    The history of a fleet of Kubernetes clusters, as Backflow mirrors it into Git. The API only reads, and never
    shows a sensitive value. An answer may gain fields. A parameter that is empty counts as absent, and one that is
    not known is an error. A time is RFC 3339, `2026-01-31 14:00` in UTC, or an age such as `2h` or `3d`.
  license: {name: Apache-2.0}
servers:
- url: /api/v1
# backflow ui has no sign-in, and a hub needs a token or a browser's session.
security: [{}, {kubernetesToken: []}]

paths:
  /changes:
    get:
      operationId: listChanges
      summary: List changes, newest first
      description: >-
        A change is what one commit did to one object. Each filter narrows the list, and a list matches any of its
        values.
      parameters:
      - $ref: '#/components/parameters/clusters'
      - $ref: '#/components/parameters/label'
      - $ref: '#/components/parameters/namespaces'
      - $ref: '#/components/parameters/kinds'
      - $ref: '#/components/parameters/name'
      - $ref: '#/components/parameters/author'
      - $ref: '#/components/parameters/since'
      - $ref: '#/components/parameters/until'
      - $ref: '#/components/parameters/search'
      - $ref: '#/components/parameters/people'
      - $ref: '#/components/parameters/commit'
      - name: limit
        in: query
        description: The most changes to list.
        schema: {type: integer, minimum: 1, maximum: 1000, default: 50}
      - $ref: '#/components/parameters/cursor'
      responses:
        <<: &errors
          '400': {$ref: '#/components/responses/Invalid'}
          '401': {$ref: '#/components/responses/SignedOut'}
          '404': {$ref: '#/components/responses/NotFound'}
          '503': {$ref: '#/components/responses/Unavailable'}
          default: {$ref: '#/components/responses/Failed'}
        '200':
          description: The view.
          content: {application/json: {schema: {$ref: '#/components/schemas/Timeline'}}}

  /arrivals:
    get:
      operationId: listArrivals
      summary: List the changes that were pushed since a position
      description: >-
        It answers at once. Unlike `since`, a position also finds a change that was pushed long after it happened.
      parameters:
      - $ref: '#/components/parameters/clusters'
      - $ref: '#/components/parameters/label'
      - $ref: '#/components/parameters/namespaces'
      - $ref: '#/components/parameters/kinds'
      - $ref: '#/components/parameters/name'
      - $ref: '#/components/parameters/author'
      - $ref: '#/components/parameters/since'
      - $ref: '#/components/parameters/until'
      - $ref: '#/components/parameters/search'
      - $ref: '#/components/parameters/people'
      - $ref: '#/components/parameters/commit'
      - name: position
        in: query
        description: >-
          The `position` of an earlier answer of this route or of `/changes`. Without it, the answer has only the
          present position.
        schema: {type: string}
      responses:
        <<: *errors
        '200':
          description: The view.
          content: {application/json: {schema: {$ref: '#/components/schemas/Arrivals'}}}

  /histogram:
    get:
      operationId: getHistogram
      summary: Count changes over time
      description: Without `since`, it starts at the oldest change that matches. Without `until`, it ends now.
      parameters:
      - $ref: '#/components/parameters/clusters'
      - $ref: '#/components/parameters/label'
      - $ref: '#/components/parameters/namespaces'
      - $ref: '#/components/parameters/kinds'
      - $ref: '#/components/parameters/name'
      - $ref: '#/components/parameters/author'
      - $ref: '#/components/parameters/since'
      - $ref: '#/components/parameters/until'
      - $ref: '#/components/parameters/search'
      - $ref: '#/components/parameters/people'
      - $ref: '#/components/parameters/commit'
      - name: buckets
        in: query
        description: The most periods to return.
        schema: {type: integer, minimum: 1, maximum: 500, default: 60}
      responses:
        <<: *errors
        '200':
          description: The view.
          content: {application/json: {schema: {$ref: '#/components/schemas/Histogram'}}}

  /suggestions:
    get:
      operationId: listSuggestions
      summary: List the values of a filter
      parameters:
      - name: field
        in: query
        required: true
        description: The filter.
        schema: {type: string, enum: [cluster, label, namespace, kind, name, author]}
      - name: prefix
        in: query
        description: Only values that start with this, in any case.
        schema: {type: string}
      - name: limit
        in: query
        description: The most values to list.
        schema: {type: integer, minimum: 1, maximum: 1000, default: 20}
      responses:
        <<: *errors
        '200':
          description: The view.
          content: {application/json: {schema: {$ref: '#/components/schemas/Suggestions'}}}

  /change:
    get:
      operationId: getChange
      summary: Get one change, with its diff
      description: >-
        Besides the kind and the name, give as much as it takes to leave one object. A change's `links.change` has it
        all.
      parameters:
      - $ref: '#/components/parameters/objectCluster'
      - $ref: '#/components/parameters/objectTarget'
      - $ref: '#/components/parameters/objectGroup'
      - $ref: '#/components/parameters/objectKind'
      - $ref: '#/components/parameters/objectNamespace'
      - $ref: '#/components/parameters/objectName'
      - $ref: '#/components/parameters/objectFile'
      - name: commit
        in: query
        required: true
        description: A hash, or at least its first 4 digits.
        schema: {type: string}
      responses:
        <<: *errors
        '200':
          description: The view.
          content: {application/json: {schema: {$ref: '#/components/schemas/ChangeDetail'}}}

  /object:
    get:
      operationId: getObject
      summary: Get an object's versions, and who set each line
      description: >-
        Besides the kind and the name, give as much as it takes to leave one object. A change's `links.object` has it
        all.
      parameters:
      - $ref: '#/components/parameters/objectCluster'
      - $ref: '#/components/parameters/objectTarget'
      - $ref: '#/components/parameters/objectGroup'
      - $ref: '#/components/parameters/objectKind'
      - $ref: '#/components/parameters/objectNamespace'
      - $ref: '#/components/parameters/objectName'
      - $ref: '#/components/parameters/objectFile'
      - name: to
        in: query
        description: The commit of the version to show. The default is the newest.
        schema: {type: string}
      - name: from
        in: query
        description: The commit of the version to compare it with. The default is the one before.
        schema: {type: string}
      - name: limit
        in: query
        description: The most versions to list.
        schema: {type: integer, minimum: 1, maximum: 1000, default: 50}
      - $ref: '#/components/parameters/cursor'
      responses:
        <<: *errors
        '200':
          description: The view.
          content: {application/json: {schema: {$ref: '#/components/schemas/ObjectHistory'}}}

  /compare:
    get:
      operationId: compare
      summary: Compare two clusters, or one cluster at two times
      description: >-
        `cluster` and `at` name the side that is called here, and `against` and `againstAt` the one that is called
        there.
      parameters:
      - name: cluster
        in: query
        required: true
        description: The cluster that is here.
        schema: {type: string}
      - name: at
        in: query
        description: Its moment, as a time, an age or a commit. The default is now.
        schema: {type: string}
      - name: against
        in: query
        description: The cluster that is there. The default is the same one.
        schema: {type: string}
      - name: againstAt
        in: query
        description: Its moment. The default is now.
        schema: {type: string}
      - name: state
        in: query
        description: List only the objects in this state. The counts stay those of all.
        schema: {type: string, enum: [different, only-here, only-there, not-compared]}
      - $ref: '#/components/parameters/namespaces'
      - $ref: '#/components/parameters/kinds'
      - $ref: '#/components/parameters/name'
      - name: q
        in: query
        description: Only objects with this text in their name, in any case.
        schema: {type: string}
      - name: limit
        in: query
        description: The most objects to list.
        schema: {type: integer, minimum: 1, maximum: 200, default: 25}
      - $ref: '#/components/parameters/cursor'
      responses:
        <<: *errors
        '200':
          description: The view.
          content: {application/json: {schema: {$ref: '#/components/schemas/Comparison'}}}

  /compare/group:
    get:
      operationId: compareGroup
      summary: Find the clusters that differ from the rest of a group
      description: The group is every cluster, unless `cluster`, `label` or `clusterGroup` narrows it.
      parameters:
      - $ref: '#/components/parameters/clusters'
      - $ref: '#/components/parameters/label'
      - $ref: '#/components/parameters/clusterGroup'
      - $ref: '#/components/parameters/namespaces'
      - $ref: '#/components/parameters/kinds'
      - $ref: '#/components/parameters/name'
      - name: q
        in: query
        description: Only objects with this text in their name, in any case.
        schema: {type: string}
      - name: odd
        in: query
        description: List only the objects in which this cluster differs from the rest. The counts stay those of all.
        schema: {type: string}
      - name: limit
        in: query
        description: The most objects to list.
        schema: {type: integer, minimum: 1, maximum: 200, default: 25}
      - $ref: '#/components/parameters/cursor'
      responses:
        <<: *errors
        '200':
          description: The view.
          content: {application/json: {schema: {$ref: '#/components/schemas/Outliers'}}}

  /images:
    get:
      operationId: listImages
      summary: List which image runs where, and which chart version
      parameters:
      - $ref: '#/components/parameters/clusters'
      - $ref: '#/components/parameters/label'
      - $ref: '#/components/parameters/clusterGroup'
      - $ref: '#/components/parameters/namespaces'
      - $ref: '#/components/parameters/kinds'
      - $ref: '#/components/parameters/name'
      - name: q
        in: query
        description: Only rows with this text in the name of a workload, container, image, release or chart, in any case.
        schema: {type: string}
      - name: differing
        in: query
        description: Only the containers that have more than one image, and the releases with several chart versions.
        schema: {type: boolean}
      - name: limit
        in: query
        description: The most containers to list, and the most releases.
        schema: {type: integer, minimum: 1, maximum: 500, default: 50}
      - $ref: '#/components/parameters/cursor'
      responses:
        <<: *errors
        '200':
          description: The view.
          content: {application/json: {schema: {$ref: '#/components/schemas/Images'}}}

  /findings:
    get:
      operationId: listFindings
      summary: List the rules that objects break, since when, and who broke them
      description: >-
        A hub gives the results of its PolicyChecks, and `backflow ui` those of the checks that its flags name.
      parameters:
      - $ref: '#/components/parameters/clusters'
      - $ref: '#/components/parameters/label'
      - $ref: '#/components/parameters/clusterGroup'
      - $ref: '#/components/parameters/namespaces'
      - $ref: '#/components/parameters/kinds'
      - $ref: '#/components/parameters/name'
      - name: q
        in: query
        description: Only findings with this text in their object's name, rule, field or message, in any case.
        schema: {type: string}
      - name: check
        in: query
        description: Only the findings of this check.
        schema: {type: string, enum: [podSecurity, policyRef, references, images, upgrade]}
      - name: rule
        in: query
        description: Only the findings of this rule.
        schema: {type: string}
      - name: author
        in: query
        description: Only findings that were brought in by an author with this text in their name or email.
        schema: {type: string}
      - name: since
        in: query
        description: Only findings that were brought in from this time on, or within this age.
        schema: {type: string}
      - name: commit
        in: query
        description: Only findings that this commit brought in. It is a hash, or at least its first 4 digits.
        schema: {type: string}
      - name: state
        in: query
        description: List only the findings in this state. The default is all but the excepted ones.
        schema: {type: string, enum: [fail, unknown, excepted]}
      - name: limit
        in: query
        description: The most findings to list.
        schema: {type: integer, minimum: 1, maximum: 1000, default: 50}
      - $ref: '#/components/parameters/cursor'
      responses:
        <<: *errors
        '200':
          description: The view.
          content: {application/json: {schema: {$ref: '#/components/schemas/Findings'}}}

  /fleet:
    get:
      operationId: getFleet
      summary: Get each cluster's health
      description: Only a hub has it. `backflow ui` answers with the status 404.
      responses:
        <<: *errors
        '200':
          description: The view.
          content: {application/json: {schema: {$ref: '#/components/schemas/Fleet'}}}

  /openapi.json:
    get:
      operationId: getDocument
      summary: Get this document
      security: []
      responses:
        '200':
          description: An OpenAPI document.
          content: {application/json: {schema: {type: object, additionalProperties: true}}}
        default: {$ref: '#/components/responses/Failed'}

components:
  securitySchemes:
    kubernetesToken:
      type: http
      scheme: bearer
      description: A token that the hub's cluster accepts, such as one from `kubectl create token`.

  responses:
    Invalid:
      description: A parameter is wrong, missing or not known. The error names it.
      content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}
    SignedOut:
      description: The request has no valid token or session.
      content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}
    NotFound:
      description: What the request names does not exist, or the reader may not see it. The words are the same.
      content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}
    Unavailable:
      description: The answer is not known now. Try again after the seconds in `Retry-After`.
      content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}
    Failed:
      description: The request was refused for another reason, or the server failed.
      content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}

  parameters:
    clusters:
      name: cluster
      in: query
      description: Only these clusters.
      schema: {type: array, items: {type: string}}
    label:
      name: label
      in: query
      description: >-
        Only the clusters whose ClusterProviders match this label selector, such as `env=prod`. It needs a hub.
      schema: {type: string}
    clusterGroup:
      name: clusterGroup
      in: query
      description: Only the clusters of this ClusterGroup. It needs a hub.
      schema: {type: string}
    namespaces:
      name: namespace
      in: query
      description: Only objects in these namespaces.
      schema: {type: array, items: {type: string}}
    kinds:
      name: kind
      in: query
      description: Only objects of these kinds, named as kubectl names them, such as `Deployment` or `deploy`.
      schema: {type: array, items: {type: string}}
    name:
      name: name
      in: query
      description: Only objects of this name.
      schema: {type: string}
    author:
      name: author
      in: query
      description: Only changes with this text in the author's name or email, in any case.
      schema: {type: string}
    since:
      name: since
      in: query
      description: Only changes from this time on, or within this age.
      schema: {type: string}
    until:
      name: until
      in: query
      description: Only changes up to this time, or of at least this age.
      schema: {type: string}
    search:
      name: q
      in: query
      description: >-
        Only changes that have each of these words in their line of the timeline or in their commit's message.
      schema: {type: string}
    people:
      name: people
      in: query
      description: Only the changes that people made.
      schema: {type: boolean}
    commit:
      name: commit
      in: query
      description: Only the changes of this commit. It is a hash, or at least its first 4 digits.
      schema: {type: string}
    cursor:
      name: cursor
      in: query
      description: The `next` of the page before. Keep the other parameters as they were.
      schema: {type: string}
    objectCluster:
      name: cluster
      in: query
      description: The object's cluster.
      schema: {type: string}
    objectTarget:
      name: target
      in: query
      description: The GitTarget, as `NAMESPACE/NAME`, where several mirror the object.
      schema: {type: string}
    objectGroup:
      name: group
      in: query
      description: The object's API group, where several have its kind.
      schema: {type: string}
    objectKind:
      name: kind
      in: query
      required: true
      description: The object's kind.
      schema: {type: string}
    objectNamespace:
      name: namespace
      in: query
      description: The object's namespace.
      schema: {type: string}
    objectName:
      name: name
      in: query
      required: true
      description: The object's name.
      schema: {type: string}
    objectFile:
      name: file
      in: query
      description: The object's file or kustomization, where no cluster tells objects of one name apart.
      schema: {type: string}

  schemas:
    Error:
      description: The answer with any status but 200.
      type: object
      required: [error]
      properties:
        error: {type: string, description: "What went wrong, in words."}
    Timeline:
      description: A page of changes.
      type: object
      required: [items, next, position, filling]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Change'}, description: Newest first.}
        next: &next {type: string, description: "The `cursor` of the next page. It is empty on the last."}
        position: {type: string, description: "Where `/arrivals` goes on from."}
        filling: &filling
          type: boolean
          description: True while older changes are still being indexed, so that the answer may lack some.
        warnings: &warnings
          type: array
          items: {type: string}
          description: Which history is missing or out of date, and why.
    Arrivals:
      description: The changes that were pushed since a position.
      type: object
      required: [items, position, filling]
      properties:
        items:
          type: array
          items: {$ref: '#/components/schemas/Change'}
          description: Newest first. One may repeat a change of an earlier answer, which its `id` tells.
        position: {type: string, description: "The `position` of the next request."}
        reload:
          type: boolean
          description: True if `/changes` must be read again, because too much has arrived or the history was rewritten.
        filling: *filling
        warnings: *warnings
    Change:
      description: What one commit did to one object.
      type: object
      required:
        [id, commit, time, author, email, person, cluster, action,
         group, kind, namespace, name, summary, links]
      properties: &change
        id: {type: string, description: "It is the same in every list that has the change, and no other change has it."}
        commit: {type: string, description: The commit's hash.}
        time:
          type: string
          format: date-time
          description: When the change happened, which may be long before its push.
        author: {type: string, description: The name of the commit's author.}
        email: {type: string}
        person: {type: boolean, description: "False for a change that a controller made, or whose author is not known."}
        tool: {type: string, description: "The field manager, such as `kubectl-edit`."}
        cluster: {type: string, description: It is empty if nothing tells it.}
        target: {type: string, description: "The GitTarget, as `NAMESPACE/NAME`. Only a hub gives it."}
        action:
          type: string
          enum: [created, changed, moved, deleted, unreadable, repaired]
          description: A move keeps the object, in another file. The last two are about a file that is not valid.
        group: {type: string, description: The API group. It is empty for the core group.}
        kind: {type: string}
        namespace: {type: string, description: It is empty for a cluster-scoped object.}
        name: {type: string}
        summary: {type: string, description: "What changed, in words."}
        findings: {type: integer, description: "How many failures the change brought in that still hold."}
        links: {$ref: '#/components/schemas/Links'}
    Links:
      description: Where to read more. Put `/api/v1` before the path of a page to get the same as JSON.
      type: object
      required: [change, object]
      properties:
        change: {type: string, description: The path of the change's page.}
        object: {type: string, description: The path of the object's page.}
        commit:
          type: string
          description: The commit on its Git host. It is absent unless the reader sees all that the commit touched.
    ChangeDetail:
      description: A change with its diff.
      type: object
      required:
        [id, commit, time, author, email, person, cluster, action,
         group, kind, namespace, name, summary, links, diff]
      properties:
        <<: *change
        message:
          type: string
          description: The commit's message. It is absent unless the reader sees all that the commit touched.
        file:
          type: string
          description: The object's file or kustomization. It is absent unless the reader sees the whole folder.
        movedFrom: {type: string, description: The file that held the object before.}
        diff: {$ref: '#/components/schemas/Diff'}
        undo:
          type: string
          description: The command that restores the object as it was before. It is absent if it did not exist.
        caused:
          type: array
          items: {$ref: '#/components/schemas/Finding'}
          description: The first 20 of the failures that `findings` counts.
        undoFields:
          type: string
          description: >-
            The command that takes back only this change, and keeps later ones. It is absent for a merge, a move, and an
            object that may only have been new to Git.
    Diff:
      description: How two versions of an object's YAML differ.
      type: object
      required: [unified]
      properties:
        unified: {type: string, description: A unified diff. It is empty if nothing differs that may be shown.}
        masked: {type: boolean, description: True if values are hidden because they are sensitive.}
        note: {type: string, description: Why the diff is empty or cut.}
    Histogram:
      description: Counts of changes in periods of equal length.
      type: object
      required: [buckets, total, filling]
      properties:
        buckets: {type: array, items: {$ref: '#/components/schemas/Bucket'}, description: "Oldest first, with no gaps."}
        total: {type: integer}
        cut:
          type: boolean
          description: True if there were too many changes to count, so that the oldest are left out.
        filling: *filling
        warnings: *warnings
    Bucket:
      description: The changes from `start` up to, but not including, `end`.
      type: object
      required: [start, end, count]
      properties:
        start: {type: string, format: date-time}
        end: {type: string, format: date-time}
        count: {type: integer}
    Suggestions:
      description: Values for a filter.
      type: object
      required: [values]
      properties:
        values: {type: array, items: {type: string}, description: Sorted.}
        cut: {type: boolean, description: True if there are more.}
    ObjectHistory:
      description: >-
        One version of an object. `latest` is the object's last change, `to` made the version that is shown, and `from`
        made the one that `diff` compares it with.
      type: object
      required: [latest, versions, next, to, diff, lines, elsewhere, filling]
      properties:
        latest: {$ref: '#/components/schemas/Change'}
        versions:
          type: array
          items: {$ref: '#/components/schemas/Change'}
          description: The changes that made each version, newest first.
        next: *next
        to: {$ref: '#/components/schemas/Change'}
        from: {$ref: '#/components/schemas/Change'}
        diff: {$ref: '#/components/schemas/Diff'}
        lines:
          type: array
          items: {$ref: '#/components/schemas/Line'}
          description: The version's YAML. For a delete, it is the version that was deleted.
        linesNote: {type: string, description: "Why some lines have no author, or are left out."}
        restore: {type: string, description: "The command that restores what `lines` show."}
        elsewhere:
          type: array
          items: {$ref: '#/components/schemas/Peer'}
          description: The object of the same name on other clusters, those that differ first.
        elsewhereCut: {type: boolean, description: True if there are more.}
        filling: *filling
        warnings: *warnings
    Line:
      description: A line of YAML, and the change that last set it if that is known.
      type: object
      required: [text]
      properties:
        text: {type: string}
        setBy: {$ref: '#/components/schemas/Origin'}
    Origin:
      description: The change that last set a line, an image or a chart version.
      type: object
      required: [commit, time, author, link]
      properties:
        commit: {type: string}
        time: {type: string, format: date-time}
        author: {type: string}
        tool: {type: string}
        link: {type: string, description: The path of the change's page.}
    Peer:
      description: The same object on another cluster, as it is now. `diff` leads from the version that is shown to it.
      type: object
      required: [latest, state, diff]
      properties:
        latest: {$ref: '#/components/schemas/Change'}
        file: {type: string, description: It is set where no cluster tells the two apart.}
        state:
          type: string
          enum: [differs, deleted, unknown, same]
          description: It is unknown if the object cannot be read, or if only encrypted values could differ.
        diff: {$ref: '#/components/schemas/Diff'}
    Comparison:
      description: A page of the objects that are not the same on two sides.
      type: object
      required: [here, there, counts, items, next, filling]
      properties:
        here: {$ref: '#/components/schemas/Side'}
        there: {$ref: '#/components/schemas/Side'}
        counts: {$ref: '#/components/schemas/CompareCounts'}
        items:
          type: array
          items: {$ref: '#/components/schemas/ComparedObject'}
          description: In the order of state, namespace, kind and name.
        next: *next
        notes: &notes {type: array, items: {type: string}, description: "What was left out, and why."}
        filling: *filling
        warnings: *warnings
    Side:
      description: A cluster, and its moment if the request named one.
      type: object
      required: [cluster]
      properties:
        cluster: {type: string}
        time: {type: string, format: date-time}
        commit: {type: string}
    CompareCounts:
      description: The objects that the filters select, by state.
      type: object
      required: [different, onlyHere, onlyThere, notCompared, same]
      properties:
        different: {type: integer}
        onlyHere: {type: integer}
        onlyThere: {type: integer}
        notCompared: {type: integer}
        same: {type: integer}
    ComparedObject:
      description: An object that is not the same on both sides. `diff` leads from here to there.
      type: object
      required: [apiVersion, kind, name, state, diff]
      properties:
        apiVersion: {type: string}
        kind: {type: string}
        namespace: {type: string}
        name: {type: string}
        state:
          type: string
          enum: [different, only-here, only-there, not-compared]
          description: It is not compared if no difference shows but some of it cannot be read, as encrypted values.
        summary: {type: string, description: "What leads from here to there, in words."}
        diff: {$ref: '#/components/schemas/Diff'}
        here: {type: string, description: The path of the object's page on this side.}
        there: {type: string, description: The path of the object's page on that side.}
    Outliers:
      description: Which clusters of a group differ from the rest, and in what.
      type: object
      required: [clusters, counts, items, next, filling]
      properties:
        clusters:
          type: array
          items: {$ref: '#/components/schemas/OutlierCluster'}
          description: The group's members, those that differ in the most objects first.
        counts: {$ref: '#/components/schemas/OutlierCounts'}
        items:
          type: array
          items: {$ref: '#/components/schemas/OutlierObject'}
          description: A page of the objects that are not the same on all clusters, those with a majority first.
        next: *next
        notes: *notes
        filling: *filling
        warnings: *warnings
    OutlierCluster:
      description: The objects in which one cluster differs from the majority.
      type: object
      required: [name, different, missing, extra]
      properties:
        name: {type: string}
        different: {type: integer}
        missing: {type: integer, description: The objects that it lacks.}
        extra: {type: integer, description: The objects that the majority lacks.}
    OutlierCounts:
      description: The objects that the filters select.
      type: object
      required: [odd, noMajority, notCompared, same]
      properties:
        odd: {type: integer, description: "Those with a majority, from which some clusters differ."}
        noMajority: {type: integer, description: "Those that differ, and have no majority."}
        notCompared: {type: integer, description: "Those that show no difference, but cannot be read in full."}
        same: {type: integer}
    OutlierObject:
      description: An object that is not the same on all clusters.
      type: object
      required: [apiVersion, kind, name, variants, majority]
      properties:
        apiVersion: {type: string}
        kind: {type: string}
        namespace: {type: string}
        name: {type: string}
        variants: {type: array, items: {$ref: '#/components/schemas/Variant'}, description: The most common first.}
        otherClusters:
          type: array
          items: {type: string}
          description: The clusters that have further variants, which are not listed.
        majority: {type: boolean, description: True if more than half of the clusters have the first variant.}
    Variant:
      description: One form of an object. `summary` and `diff` lead from the first variant to this one.
      type: object
      required: [clusters, diff]
      properties:
        clusters: {type: array, items: {type: string}}
        absent: {type: boolean, description: True for the clusters that lack the object.}
        summary: {type: string}
        diff: {$ref: '#/components/schemas/Diff'}
        link: {type: string, description: The path of the object's page on the first of the clusters.}
    Images:
      description: A page of the matrix of containers by clusters, and of that of Helm releases.
      type: object
      required: [clusters, items, total, differing, next, filling]
      properties:
        clusters: {type: array, items: {type: string}, description: "The columns, sorted."}
        items:
          type: array
          items: {$ref: '#/components/schemas/ImageRow'}
          description: The rows, in the order of namespace, name and kind.
        total: {type: integer, description: The rows that the filters select.}
        differing: {type: integer, description: Those among them with more than one image.}
        releases:
          type: array
          items: {$ref: '#/components/schemas/ReleaseRow'}
          description: The Helm releases, in the order of namespace and name. It is absent if the page has none.
        totalReleases: {type: integer, description: The releases that the filters select. It is absent if none is.}
        differingReleases: {type: integer, description: Those among them with more than one chart version.}
        next: *next
        notes: *notes
        filling: *filling
        warnings: *warnings
    ImageRow:
      description: One container of a workload, on each cluster that runs it.
      type: object
      required: [group, kind, namespace, name, container, differs, cells]
      properties:
        group: {type: string}
        kind: {type: string}
        namespace: {type: string}
        name: {type: string}
        container: {type: string}
        init: {type: boolean, description: True for an init container.}
        usual: {type: string, description: "The image of more than half of the cells, if there is one."}
        differs: {type: boolean, description: True if the cells have more than one image.}
        cells: {type: array, items: {$ref: '#/components/schemas/ImageCell'}}
    ImageCell:
      description: The image of one container on one cluster, and the change that set it if that is known.
      type: object
      required: [cluster, image, odd, link]
      properties:
        cluster: {type: string}
        image: {type: string}
        odd: {type: boolean, description: "True if the row has a usual image, and this is another."}
        changed: {$ref: '#/components/schemas/Origin'}
        link: {type: string, description: The path of the workload's page.}
    ReleaseRow:
      description: One Helm release, on each cluster that has it.
      type: object
      required: [namespace, name, differs, cells]
      properties:
        namespace: {type: string}
        name: {type: string}
        usual: {type: string, description: "The chart version of more than half of the cells, such as `api-1.3.0`."}
        differs: {type: boolean, description: True if the cells have more than one chart version.}
        cells: {type: array, items: {$ref: '#/components/schemas/ReleaseCell'}}
    ReleaseCell:
      description: One release on one cluster, and the change that set its chart version if that is known.
      type: object
      required: [cluster, chart, version, revision, status, odd, link]
      properties:
        cluster: {type: string}
        chart: {type: string}
        version: {type: string, description: The chart's.}
        appVersion: {type: string}
        revision: {type: integer}
        status: {type: string, description: "Helm's, such as `deployed` or `failed`."}
        odd: {type: boolean, description: "True if the row has a usual chart version, and this is another."}
        changed: {$ref: '#/components/schemas/Origin'}
        link: {type: string, description: The path of the release's page.}
    Findings:
      description: A page of the rules that objects break now.
      type: object
      required: [checked, counts, clusters, rules, authors, total, items, next]
      properties:
        checked:
          type: boolean
          description: False if no check has a result for the chosen clusters. The lack of findings then means nothing.
        counts:
          description: Of all that the filters select, whatever `state` is. A folder that was not checked is unknown.
          type: object
          required: [fail, unknown, excepted]
          properties:
            fail: {type: integer}
            unknown: {type: integer}
            excepted: {type: integer}
        clusters:
          description: Every cluster that was checked, the one with the most findings first.
          type: array
          items:
            type: object
            required: [cluster, count]
            properties:
              cluster: {type: string}
              count: {type: integer}
              incomplete: {type: boolean, description: True if one of its folders could not be checked.}
        rules:
          description: The 100 rules with the most findings.
          type: array
          items:
            type: object
            required: [check, rule, count, clusters]
            properties:
              check: {type: string}
              rule: {type: string}
              count: {type: integer}
              clusters: {type: integer, description: How many clusters have a finding of it.}
        authors:
          description: The 100 authors who brought in the most findings.
          type: array
          items:
            type: object
            required: [author, count]
            properties:
              author: {type: string}
              count: {type: integer}
        total:
          type: integer
          description: The findings of all pages. The other counts include those that a full Report leaves out.
        items:
          type: array
          items: {$ref: '#/components/schemas/Finding'}
          description: The failures first, and the newest of those first.
        next: *next
        warnings: {type: array, items: {type: string}, description: "What could not be checked, and why."}
        notes: {type: array, items: {type: string}, description: "What was left out, and why."}
    Finding:
      description: One rule that an object breaks, or that could not be checked.
      type: object
      required: [id, state, cluster, group, kind, namespace, name, check, rule, message]
      properties:
        id: {type: string, description: It stays the same while the finding keeps its state and its file.}
        state: {type: string, enum: [fail, unknown, excepted]}
        cluster: {type: string, description: It is empty if nothing tells it.}
        target: {type: string, description: "The GitTarget, as `NAMESPACE/NAME`. Only a hub gives it."}
        policyCheck: {type: string, description: "The PolicyCheck, in the target's namespace. Only a hub gives it."}
        group: {type: string}
        kind: {type: string, description: "It is empty for a file that cannot be read, as are the check and the name."}
        namespace: {type: string}
        name: {type: string}
        file: {type: string, description: Only a reader who sees the whole folder gets it.}
        check: {type: string}
        rule: {type: string, description: It is empty if none of the check's rules could be checked.}
        field: {type: string}
        message: {type: string}
        introduced: {$ref: '#/components/schemas/Origin'}
        noOrigin: {type: string, description: "Why `introduced` is absent."}
        exception:
          type: object
          required: [expires]
          properties:
            reason: {type: string}
            expires: {type: string, format: date-time}
        link: {type: string, description: The path of the object's history.}
    Fleet:
      description: The health of the clusters that the reader may see, those with problems first.
      type: object
      required: [clusters, problems, pullRequests, unrecorded]
      properties:
        clusters: {type: array, items: {$ref: '#/components/schemas/Cluster'}}
        problems:
          type: array
          items: {$ref: '#/components/schemas/Problem'}
          description: Those that belong to no cluster.
        pullRequests:
          type: array
          items: {$ref: '#/components/schemas/PullRequest'}
          description: The open ones first.
        unrecorded: {type: array, items: {$ref: '#/components/schemas/Unrecorded'}}
        restores:
          type: array
          items: {$ref: '#/components/schemas/FleetRestore'}
          description: The FleetRestores that the reader may get or list, by name. It is absent if there is none.
    FleetRestore:
      description: How far the clusters of one FleetRestore are.
      type: object
      required: [name, mode, branch, path, clusters, standbys]
      properties:
        name: {type: string}
        mode: {type: string, enum: [Apply, Rehearse]}
        branch: {type: string, description: "As the spec has it, with its variables."}
        path: {type: string, description: "As the spec has it, with its variables."}
        delaySeconds: {type: integer, description: How far the clusters are meant to be behind the folder.}
        suspended: {type: boolean}
        problem: {$ref: '#/components/schemas/Problem'}
        clusters: {$ref: '#/components/schemas/ReadyCount'}
        standbys:
          type: array
          items: {$ref: '#/components/schemas/Standby'}
          description: Up to 100 of the clusters. Those that fail come first, and then those that lag most.
    Standby:
      description: How one cluster of a FleetRestore stands.
      type: object
      required: [cluster, ready, reason, lagSeconds]
      properties:
        cluster: {type: string}
        ready: {type: boolean}
        reason: {type: string, description: "`Succeeded`, or else why the cluster is not ready."}
        commit: {type: string, description: "The last one that was applied whole, or that passed its rehearsal."}
        lagSeconds: {type: integer, description: How long the cluster has lacked a commit that is due.}
        failure: {type: string, description: The first thing that fails on the cluster.}
    Cluster:
      description: The health of one source, and of the targets and rules that use it.
      type: object
      required: [name, ready, targets, streams, problems]
      properties:
        name: {type: string}
        labels: {type: object, additionalProperties: {type: string}}
        version: {type: string, description: That of Kubernetes.}
        ready: {type: boolean}
        targets: {$ref: '#/components/schemas/ReadyCount'}
        streams: {$ref: '#/components/schemas/ReadyCount'}
        lastPushTime: {type: string, format: date-time}
        tokenExpires: {type: string, format: date-time}
        lagSeconds:
          type: integer
          description: The age of the oldest change that Git lacks. It is absent if none of the cluster's targets runs.
        drift: {$ref: '#/components/schemas/Drift'}
        openPullRequests: {type: integer}
        problems:
          type: array
          items: {$ref: '#/components/schemas/Problem'}
          description: Causes come before their effects.
    Drift:
      description: The objects on which a cluster and Git differ, as its DriftChecks last found.
      type: object
      required: [changed, missing, extra, time]
      properties:
        changed: {type: integer}
        missing: {type: integer, description: Those that are only in Git.}
        extra: {type: integer, description: Those that are only in the cluster.}
        time: {type: string, format: date-time, description: When the oldest of the results was found.}
    ReadyCount:
      description: How many of some things are ready.
      type: object
      required: [ready, total]
      properties:
        ready: {type: integer}
        total: {type: integer}
    Problem:
      description: What is wrong with one object on the hub.
      type: object
      required: [kind, name, reason, message]
      properties:
        kind: {type: string}
        name: {type: string, description: "It is `NAMESPACE/NAME` for a namespaced object."}
        reason: {type: string}
        message: {type: string}
    PullRequest:
      description: A request that one or more targets list.
      type: object
      required: [number, state, clusters, targets]
      properties:
        number: {type: integer}
        url: {type: string}
        author: {type: string}
        state: {type: string, enum: [Open, Merged, Closed]}
        branch: {type: string}
        noLongerLive: {type: boolean, description: True if no cluster still has what the open request proposes.}
        problem: {type: string, description: What a person has to do about it.}
        clusters: {type: array, items: {type: string}}
        targets: {type: array, items: {type: string}}
    Unrecorded:
      description: The hand edits that one target did not record.
      type: object
      required: [cluster, target, count]
      properties:
        cluster: {type: string}
        target: {type: string}
        count: {type: integer}
        sample: {type: array, items: {$ref: '#/components/schemas/UnrecordedEdit'}, description: The newest ones.}
    UnrecordedEdit:
      description: Why one hand edit was not written.
      type: object
      required: [object, reason, message]
      properties:
        object: {type: string}
        field: {type: string}
        reason: {type: string}
        message: {type: string}
        user: {type: string}
        time: {type: string, format: date-time}
